"""What gcc and clang make of the public headers, as C and as C++."""

import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
HEADERS = sorted(INCLUDE.glob("kiln/*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]
C = [["gcc", "-xc", "-std=c11"], ["clang", "-xc", "-std=c11"]]
CPP = [["g++", "-xc++", "-std=c++17"], ["clang++", "-xc++", "-std=c++17"]]
LIBRARIES = shlex.split(
    subprocess.check_output(["pkg-config", "--cflags", "OpenCL", "cmocka"], text=True)
)


def compile_texts(compiler, texts, *options):
    """Checks each text as a file of its own, and returns the compiler's status and messages."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.c") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text + "\n")
        flags = ["-fsyntax-only", *STRICT, "-I", INCLUDE, "-I", HERE.parent, *LIBRARIES]
        done = subprocess.run([*compiler, *flags, *options, *paths], capture_output=True, text=True)
    return done.returncode, done.stderr


def launch_with(parameter):
    return (
        "#include <kiln/kiln.h>\nstruct pair { int first, second; };\n"
        f"void f(kiln *k, cl_kernel kernel, {parameter}) {{ kiln_run(k, kernel, kiln_1d(1), x); }}"
    )


class Headers(unittest.TestCase):
    def test_each_header_compiles_alone_and_twice(self):
        self.assertGreater(len(HEADERS), 20)
        texts = [f"#include <kiln/{header.name}>\n" * 2 + "int end;" for header in HEADERS]
        for compiler in C + CPP:
            with self.subTest(compiler=compiler):
                self.assertEqual(compile_texts(compiler, texts), (0, ""))

    def test_headers_suit_a_program_for_opencl_1_2(self):
        text = "".join(f"#include <kiln/{header.name}>\n" for header in HEADERS)
        for compiler in C[0], CPP[0]:
            with self.subTest(compiler=compiler):
                result = compile_texts(compiler, [text], "-DCL_TARGET_OPENCL_VERSION=120")
                self.assertEqual(result, (0, ""))

    def test_every_macro_is_tried_in_both_languages(self):
        declared = "".join(header.read_text() for header in HEADERS)
        macros = set(re.findall(r"#define (\w+[^_\W])\(", declared))
        used = set(re.findall(r"(\w+)\(", (HERE / "both_languages.h").read_text()))
        self.assertIn("kiln_run", macros)
        self.assertEqual(macros - used, set())

    def test_macros_give_no_warning(self):
        newer = [[*compiler, "-std=c++20"] for compiler in CPP]
        for compiler in C + CPP + newer:
            with self.subTest(compiler=compiler):
                name = "macros.c" if compiler in C else "in_cpp.cpp"
                result = compile_texts(compiler, [f'#include "interface/{name}"'])
                self.assertEqual(result, (0, ""))

    def test_what_is_no_kernel_argument_does_not_compile(self):
        for compiler in C + CPP:
            self.assertEqual(compile_texts(compiler, [launch_with("float x")]), (0, ""))
            for parameter in "float *x", "bool x", "struct pair x", "cl_event x":
                with self.subTest(compiler=compiler, parameter=parameter):
                    status, messages = compile_texts(compiler, [launch_with(parameter)])
                    self.assertNotEqual(status, 0)
                    cause = "(?i)generic" if compiler in C else "A kernel's argument is a number"
                    self.assertRegex(messages, cause)

    def test_vector_cannot_be_kept_in_an_argument(self):
        text = "#include <kiln/kiln.h>\nkiln_argument f(TYPE x) { return KILN_ARGUMENT(x); }"
        for compiler in C + CPP:
            with self.subTest(compiler=compiler):
                self.assertEqual(compile_texts(compiler, [text], "-DTYPE=float"), (0, ""))
                messages = compile_texts(compiler, [text], "-DTYPE=cl_float4")[1]
                self.assertRegex(messages, "(?i)generic" if compiler in C else "Keep a vector")

    def test_address_of_a_pointer_or_a_container_is_no_host_memory(self):
        text = "#include <kiln/kiln.h>\nvoid f(kiln *k, TYPE x) { kiln_read(k, NULL, &x, 4); }"
        cases = [(compiler, text, "float*") for compiler in C + CPP]
        cases += [(each, "#include <vector>\n" + text, "std::vector<float>") for each in CPP]
        for compiler, source, held in cases:
            with self.subTest(compiler=compiler, held=held):
                messages = compile_texts(compiler, [source], f"-DTYPE={held}")[1]
                self.assertRegex(messages, "error.*Pass a pointer to the elements")

    def test_bare_number_is_no_range(self):
        text = launch_with("float x").replace("kiln_1d(1)", "1")
        for compiler in C + CPP:
            with self.subTest(compiler=compiler):
                self.assertRegex(compile_texts(compiler, [text], "-w")[1], "(?s)error.*kiln_r")

    def test_clang_warns_of_options_that_are_kept_past_their_statement(self):
        text = (
            "#include <kiln/kiln.h>\n"
            "kiln *f() { const kiln_options *kept = KILN_OPTIONS(); return kiln_open(kept); }"
        )
        self.assertIn("-Wdangling", compile_texts(CPP[1], [text])[1])


if __name__ == "__main__":
    unittest.main()
