"""Changes a miniature of Kiln in one way at a time, builds it, and sees what the check says."""

import contextlib
import io
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from main import main

HEADER = """
#include <stddef.h>
#include <kiln/part.h>
#define KILN_VERSION "1.0"
#define KILN_LIMIT 255
#define kiln_twice(x) (2 * (x))
typedef struct kiln kiln;
enum { KILN_INT, KILN_FLOAT };
typedef enum kiln_kind { KILN_SCALAR = 1, KILN_LOCAL } kiln_kind;
typedef void kiln_visitor(int status);
typedef struct kiln_range { size_t global; int dimensions; } kiln_range;
typedef struct kiln_argument { union { long bits; const void *data; } value; } kiln_argument;
typedef struct kiln_held { size_t struct_size; long held; } kiln_held;
typedef struct kiln_options {
    size_t struct_size; int low, high; kiln_held inner; char on; } kiln_options;
/* Made by Kiln only. */
typedef struct kiln_info { char early; long count; char late; } kiln_info;
static inline int kiln_half(int whole) { return whole / 2; }
int kiln_run(kiln *k, const kiln_options *options);
int kiln_spare(void);
void kiln_draw(void);
"""

SOURCE = """
#include <kiln/kiln.h>
struct kiln { int secret; };
int kiln_run(kiln *k, const kiln_options *options) { return k->secret + !options; }
int kiln_spare(void) { return 0; }
"""

SPARE = ("int kiln_spare(void);", ""), ("int kiln_spare(void) { return 0; }", "")
NEW_FUNCTION = "int kiln_spare(void)", "int kiln_more(void); int kiln_spare(void)"
NEW_SYMBOL = "struct kiln {", "int kiln_more(void) { return 1; } struct kiln {"

# What is replaced, by what, and part of the complaint.
BREAKS = [
    ("int kiln_run(", "long kiln_run(", "function kiln_run was"),
    ("const kiln_options *", "kiln_options *", "function kiln_run was"),
    ("(int whole)", "(short whole)", "inline kiln_half was"),
    ("(int status)", "(int status, int more)", "typedef kiln_visitor was"),
    ("low, high;", "high, low;", "kiln_options.low was 'at 8, int' and is 'at 12, int'"),
    (" char on;", "", "field kiln_options.on is gone"),
    ("int low, high;", "float low, high;", "field kiln_options.low was"),
    ("long bits;", "double bits;", "field kiln_argument.value.bits was"),
    ("const void *data", "void *data", "field kiln_argument.value.data was"),
    ("char on;", "char on; int more;", "garbage in the padding"),
    ("char early;", "char early, more;", "not at the end"),
    ("int dimensions;", "int dimensions, more;", "kiln_range neither begins"),
    ("int dimensions;", "int dimensions; long more;", "struct kiln_range was"),
    ("long held;", "long held, more;", "kiln_held is passed or held by value"),
    ("} kiln_argument;\n", "} kiln_argument;\n#pragma pack(1)\n", "struct kiln_options was"),
    ("KILN_INT,", "KILN_INT, KILN_HALF,", "enumerator KILN_FLOAT was '1 in enum'"),
    ("KILN_SCALAR = 1", "KILN_SCALAR", "enumerator KILN_LOCAL was"),
    ("#include <kiln/part.h>", "", "include part.h is gone"),
    ("LIMIT 255", "LIMIT 127", "macro KILN_LIMIT was '255' and is '127'"),
    ("#define KILN_LIMIT 255", "", "macro KILN_LIMIT is gone"),
    ("(2 * (x))", "(3 * (x))", "macro kiln_twice was"),
    (".so.0", ".so.1", "soname libkiln was"),
    (*NEW_SYMBOL, "exports kiln_more, which no public header declares"),
    ("struct kiln {", "int kiln_count; struct kiln {", "exports kiln_count"),
    (*SPARE[1], "kiln_spare is declared, but no library exports it"),
]


class Rules(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("abi", "build/lib", "include/kiln"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "include/kiln/part.h").touch()
        self.build()
        self.link("libkiln-gl", "void kiln_draw(void) {}", "libkiln-gl.so.0")
        self.link("libkiln-layer", "void clInitLayer(void) {}", "libkiln-layer.so")
        self.assert_outcome("record", 0, "Recorded")

    def link(self, name: str, source: str, soname: str) -> None:
        words = f"gcc -g -shared -fPIC -Iinclude -xc - -Wl,-soname,{soname} -o build/lib/{name}.so"
        subprocess.run(words.split(), input=source, text=True, cwd=self.root, check=True)

    def build(self, *edits: tuple[str, str]) -> None:
        texts = [HEADER, SOURCE, "libkiln.so.0"]
        for old, new in edits:
            self.assertIn(old, "".join(texts))
            texts = [text.replace(old, new) for text in texts]
        (self.root / "include/kiln/kiln.h").write_text(texts[0])
        self.link("libkiln", texts[1], texts[2])

    def assert_outcome(self, command: str, status: int, *parts: str) -> None:
        said = io.StringIO()
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            found = main(self.root, command.split())
        self.assertEqual(found, status, said.getvalue())
        for part in parts:
            self.assertIn(part, said.getvalue())

    def test_each_break_fails(self) -> None:
        for old, new, complaint in BREAKS:
            with self.subTest(new or old):
                self.build((old, new))
                self.assert_outcome("check", 1, complaint)

    def test_break_is_recorded_only_on_demand(self) -> None:
        self.build(*SPARE)
        self.assert_outcome("record", 1, "function kiln_spare is gone")
        self.assert_outcome("check", 1, "symbol kiln_spare is gone")
        self.assert_outcome("record --accept-breaks", 0)
        self.assert_outcome("check", 0)

    def test_additions_pass_once_recorded(self) -> None:
        self.build(
            NEW_FUNCTION,
            NEW_SYMBOL,
            ("KILN_FLOAT", "KILN_FLOAT, KILN_DOUBLE"),
            ("char on;", "char on; long more;"),
            ("char late;", "char late, later; long latest;"),
        )
        self.assert_outcome("check", 1, "not recorded yet", "kiln_more", "`scripts/abi record`")
        self.assert_outcome("record", 0)
        self.assert_outcome("check", 0)

    def test_private_parts_names_and_spaces_are_free(self) -> None:
        self.build(
            ("int secret;", "double first; int secret;"),
            ("whole", "number"),
            ("(x) (2 * (x))", "(y) (2*( y ))"),
            ('"1.0"', '"1.1"'),
        )
        self.assert_outcome("check", 0, "is as abi/")

    def test_architecture_without_record_is_skipped(self) -> None:
        shutil.rmtree(self.root / "abi")
        self.assert_outcome("check", 0, "skipped: ")


if __name__ == "__main__":
    unittest.main()
