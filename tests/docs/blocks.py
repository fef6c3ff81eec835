"""Every C and C++ block of the manual compiles, with warnings as errors.

A block with main() is compiled as it stands. Any other is a fragment: its includes and static
functions go to the top of a file, and the rest into a function that sees surroundings.h.
"""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, ROOT, made_up_page

COMPILERS = {
    "c": [os.environ["TEST_C_COMPILER"], "-xc", "-std=c11"],
    "cpp": [os.environ["TEST_CXX_COMPILER"], "-xc++", "-std=c++17"],
}
NOT_COMPILED = {"", "cmake", "console", "json", "mermaid", "opencl", "python", "sh", "text"}
FLAGS = [
    *["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"],
    *["-I", ROOT / "include", "-I", os.environ["TEST_EMBEDDED"]],
    *shlex.split(subprocess.check_output(["pkg-config", "--cflags", "OpenCL"], text=True)),
]
AT_THE_TOP = re.compile(r"^(#include .*?\n|static [^;=]*?\)\n\{\n.*?^\}\n)", re.M | re.DOTALL)
BLOCKS = [block for page in PAGES for block in page.blocks()]


def fragment_as_c(block):
    top, body, line = "", "", block.line
    for index, part in enumerate(AT_THE_TOP.split(block.text)):
        placed = f'#line {line} "{block.page.relative_to(ROOT)}"\n{part}'
        top, body = (top + placed, body) if index % 2 else (top, body + placed)
        line += part.count("\n")
    name = re.sub(r"\W", "_", f"{block.page.stem}_{block.line}")
    return f"{top}void fragment_{name}(void)\n{{\n{body}}}\n"


def run_compiler(language, text, *flags):
    with tempfile.TemporaryDirectory() as empty:
        command = [*COMPILERS[language], *FLAGS, *flags, "-"]
        done = subprocess.run(command, input=text, cwd=empty, capture_output=True, text=True)
    return (done.stderr or "the compiler failed") if done.returncode else ""


def complaints(blocks):
    """The compilers' messages, with the pages' lines. Fragments share one file, for speed."""
    messages = ""
    for language in COMPILERS:
        fragments = ""
        for block in (block for block in blocks if block.language == language):
            if "int main(" in block.text:
                place = f'#line {block.line} "{block.page.relative_to(ROOT)}"\n'
                messages += run_compiler(language, place + block.text)
            else:
                fragments += fragment_as_c(block)
        if fragments:
            surroundings = Path(__file__).resolve().with_name("surroundings.h")
            unused = [f"-Wno-unused-{what}" for what in ("variable", "parameter", "function")]
            unused.append("-Wno-unused-but-set-variable")
            messages += run_compiler(language, fragments, "-include", surroundings, *unused)
    return messages


def needs_boost(block):
    return "#include <boost/" in block.text


class Blocks(unittest.TestCase):
    def assert_compile(self, blocks):
        self.assertTrue(any(block.language in COMPILERS for block in blocks))
        if messages := complaints(blocks):
            self.fail(messages)

    def test_every_block_compiles(self):
        self.assert_compile([block for block in BLOCKS if not needs_boost(block)])

    def test_blocks_that_use_boost_compile(self):
        if run_compiler("cpp", "#include <boost/compute/version.hpp>\n"):
            print("skipped: the manual's Boost.Compute code needs libboost-dev")
            self.skipTest("no Boost")
        self.assert_compile([block for block in BLOCKS if needs_boost(block)])

    def test_no_block_escapes_under_another_language(self):
        self.assertEqual({block.language for block in BLOCKS} - NOT_COMPILED, set(COMPILERS))
        for page in PAGES:
            self.assertNotRegex(page.prose(), r"(?m)^ *(```|~~~)", page.path.name)

    def test_mistakes_are_found_at_their_line(self):
        for language, mistake in [
            ("c", "kiln_flash(k);"),
            ("c", "kiln_wait(program);"),
            ("c", "kiln_open(KILN_OPTIONS(.devise = 0));"),
            ("c", "int main(void) { return kiln_wait(k); }"),
            ("cpp", "kiln_read(k, buffer, x);"),
        ]:
            with self.subTest(mistake=mistake):
                page = made_up_page(f"Text\n\n```{language}\n#include <kiln/gl.h>\n{mistake}\n```")
                self.assertRegex(complaints(list(page.blocks())), r"made-up.md:5:\d+: error")


if __name__ == "__main__":
    unittest.main()
