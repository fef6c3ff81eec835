"""Follows the tutorial as its reader would, with Kiln installed in a scratch folder.

A block that the text before it names is saved under that name. In a console block each command is
run, and must print what follows it, where an ellipsis stands for any part of a line.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import ROOT, made_up_page, read_page


def is_as_shown(output, shown):
    return re.fullmatch(".*".join(map(re.escape, shown.split("…"))), output) is not None


def follow(page, folder, environment):
    """Returns how many commands were run. The first that prints something else is an error."""
    count = 0
    for block in page.blocks():
        if block.file_name:
            (folder / block.file_name).write_text(block.text)
        elif block.language == "console":
            for step in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                output = subprocess.run(
                    ["bash", "-c", f"exec 2>&1; {command}"],
                    cwd=folder,
                    env=environment,
                    stdout=subprocess.PIPE,
                    encoding="utf-8",
                ).stdout
                if not is_as_shown(output, shown):
                    raise AssertionError(f"'{command}' prints\n{output}and not\n{shown}")
                count += 1
    return count


def install(scratch):
    """Returns the environment that the tutorial's first block sets up, with caches of its own."""
    prefix = scratch / "kiln"
    cmake = Path(os.environ["TEST_CMAKE"])
    command = [cmake, "--install", os.environ["TEST_BUILD"], "--prefix", prefix]
    # With a component, the manifest of the developer's own installation is left alone.
    command += ["--component", "Unspecified"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    modules = next(prefix.rglob("kiln.pc")).parent
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("KILN_") or name == "KILN_DEVICE"
    }
    for name, folders in {
        "PATH": [prefix / "bin", cmake.parent],
        "CMAKE_PREFIX_PATH": [prefix],
        "PKG_CONFIG_PATH": [modules],
        "LD_LIBRARY_PATH": [modules.parent],
    }.items():
        environment[name] = ":".join(filter(None, [*map(str, folders), os.environ.get(name)]))
    environment["KILN_CACHE_DIR"] = str(scratch / "cache")
    environment["POCL_CACHE_DIR"] = environment["CUDA_CACHE_PATH"] = str(scratch / "driver")
    return environment


class Tutorial(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_command_prints_what_is_shown(self):
        environment = install(self.scratch)
        # No finisher may outlive the folder.
        self.addCleanup(subprocess.run, ["kiln", "cache", "wait"], env=environment, check=True)
        folder = self.scratch / "saxpy"
        folder.mkdir()
        self.assertGreater(follow(read_page(ROOT / "docs/tutorial.md"), folder, environment), 10)

    def test_other_output_is_found(self):
        def follow_with(shown):
            text = f"In `a.txt`:\n\n```\none 1\ntwo\n```\n\n```console\n$ cat a.txt\n{shown}```\n"
            return follow(made_up_page(text), self.scratch, os.environ)

        self.assertEqual(follow_with("one …\ntwo\n"), 1)
        for shown in "one 2\ntwo\n", "one 1\n", "…\n", "":
            with self.subTest(shown=shown), self.assertRaisesRegex(AssertionError, "prints"):
                follow_with(shown)


if __name__ == "__main__":
    unittest.main()
