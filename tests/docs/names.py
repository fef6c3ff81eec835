"""The reference has every public function and macro, and the manual names nothing unreal."""

import re
import unittest

from manual import PAGES, ROOT, made_up_page, read_page

NAME = r"(?:\b|(?<=-D))(?:kiln|KILN)_\w*"
REFERENCE = read_page(ROOT / "docs/api.md")


def code_of(path):
    comment = r"/\*.*?\*/" if path.suffix in (".c", ".h") else r"#[^\n]*"
    return re.sub(comment, "", path.read_text(encoding="utf-8"), flags=re.DOTALL)


def names_in(pattern, *globs):
    paths = [path for glob in globs for path in ROOT.glob(glob)]
    return {name for path in paths for name in re.findall(pattern, code_of(path))}


def existing_names():
    build_files = ["CMakeLists.txt", "cmake/**/*.*", "src/**/CMakeLists.txt"]
    build_files += ["tests/**/CMakeLists.txt", "bench/**/CMakeLists.txt"]
    variables = names_in(r'"(KILN_\w+)[="]', "src/**/*.[ch]")
    return variables | names_in(NAME, "include/kiln/*.h", "tests/runtime/fixture.h", *build_files)


EXISTING = existing_names()


def unknown_names(page):
    """A name that ends in an underscore stands for all that begin so."""

    def exists(name):
        if name.endswith("_"):
            return any(other.startswith(name) for other in EXISTING)
        return name in EXISTING

    return sorted(name for name in set(re.findall(NAME, page.text)) if not exists(name))


def public_names(header):
    code = code_of(header)
    functions = re.findall(r"^(?:KILN_API|static inline)\b[^(;]*?(\w+)\(", code, re.MULTILINE)
    macros = re.findall(rf"^#define ({NAME})[ (]", code, re.MULTILINE)
    return {name for name in functions + macros if not name.endswith("_")}


def left_out(reference):
    """The headers with no section, and the names that begin no row of their header's section."""
    missing = []
    for header in sorted(ROOT.glob("include/kiln/*.h")):
        heading = re.escape(f"### [{header.name}](../include/kiln/{header.name})")
        section = re.search(rf"{heading}\n(.*?)(?=^#|\Z)", reference.text, re.MULTILINE | re.DOTALL)
        if section:
            first_cells = " ".join(re.findall(r"^\|(.*?)\|", section[1], re.MULTILINE))
            missing += sorted(public_names(header) - set(re.findall(NAME, first_cells)))
        else:
            missing.append(header.name)
    return missing


class Names(unittest.TestCase):
    def test_reference_has_every_public_function_and_macro(self):
        self.assertEqual(left_out(REFERENCE), [])

    def test_what_the_reference_leaves_out_is_found(self):
        for name in "kiln_device_list", "kiln_run", "kiln_2d", "KILN_AFTER", "KILN_FILE_ERROR":
            with self.subTest(name=name):
                text = re.sub(rf"\b{name}\b", "", REFERENCE.text)
                self.assertIn(name, left_out(made_up_page(text)))
        self.assertIn("svm.h", left_out(made_up_page(REFERENCE.text.replace("[svm.h]", "[]"))))

    def test_every_name_in_the_manual_exists(self):
        self.assertEqual([f"{p.path.name}: {name}" for p in PAGES for name in unknown_names(p)], [])

    def test_wrong_names_are_found(self):
        sound = "`kiln_open`, KILN_CACHE_DIR=x, -DKILN_GL=OFF, kiln_embed_program, KILN_BORDER_"
        wrong = ["KILN_CACHE_FOLDER", "KILN_EDGE_", "KILN_OPENGL", "kiln_ope"]
        text = f"{sound} KILN_CACHE_FOLDER=x `KILN_EDGE_` -DKILN_OPENGL=ON kiln_ope()"
        self.assertEqual(unknown_names(made_up_page(text)), wrong)


if __name__ == "__main__":
    unittest.main()
