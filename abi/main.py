"""Checks or records the interface. scripts/abi runs it, and docs/compatibility.md has the rules."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import rules
from facts import Facts, header_facts, library_facts, read_corpus

LIBRARIES = ("libkiln", "libkiln-gl", "libkiln-layer")
HEADING = "# Kiln's public interface. Written by `scripts/abi record`, and never by hand.\n"


class Build(NamedTuple):
    folder: Path
    compiler: list[str]  # a GCC for the same architecture
    script: str  # the command that examines this build


def choose_build(root: Path, is_aarch64: bool) -> Build:
    if not is_aarch64:
        return Build(root / "build", ["gcc"], "scripts/abi")
    cross = root / "build" / "aarch64"
    compiler = ["aarch64-linux-gnu-gcc", f"--sysroot={cross / 'sysroot'}"]
    return Build(cross / "kiln", compiler, "scripts/abi --aarch64")


def survey(root: Path, build: Build) -> tuple[str, Facts]:
    """The architecture that the libraries were built for, and the facts."""
    facts: Facts = {}
    for name in LIBRARIES:
        corpus = read_corpus(build.folder / "lib" / f"{name}.so")
        facts.update(library_facts(name, corpus))
    architecture = corpus.attrib["architecture"].removeprefix("elf-")
    return architecture, facts | header_facts(root / "include", build.compiler)


def load(record: Path) -> Facts:
    lines = record.read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines if not line.startswith("#"))


def complain(heading: str, findings: Iterable[str], advice: str) -> bool:
    lines = [f"  {finding}" for finding in findings]
    if lines:
        print(heading, *lines, advice, sep="\n", file=sys.stderr)
    return bool(lines)


def complain_of_breaks(old: Facts, new: Facts) -> bool:
    return complain(
        "These changes break programs that were built or written against the record:",
        rules.breaks(old, new),
        "docs/compatibility.md tells how to add instead. If users gain from the break, write the\n"
        "upgrade step in CHANGELOG.md, and record it with `record --accept-breaks`.",
    )


def check(record: Path, facts: Facts, script: str) -> bool:
    if not record.exists():
        print(f"skipped: sizes and offsets differ by architecture, and abi/{record.name} is not")
        print(f"recorded. `{script} record` starts a record for it.")
        return True
    old = load(record)
    if complain_of_breaks(old, facts) or complain(
        "These additions are compatible, but not recorded yet:",
        (f"{subject}: {value}" for subject, value in facts.items() if old.get(subject) != value),
        f"Run `{script} record`, and commit abi/{record.name}.",
    ):
        return False
    print(f"The interface is as abi/{record.name} records it, in {len(facts)} facts.")
    return True


def write(record: Path, facts: Facts, accepts_breaks: bool) -> bool:
    if record.exists() and not accepts_breaks and complain_of_breaks(load(record), facts):
        return False
    record.write_text(HEADING + "".join(f"{name}: {value}\n" for name, value in facts.items()))
    print(f"Recorded {len(facts)} facts in abi/{record.name}.")
    return True


def main(root: Path, words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/abi")
    parser.add_argument("action", nargs="?", choices=("check", "record"), default="check")
    parser.add_argument("--accept-breaks", action="store_true", help="record even what breaks")
    parser.add_argument("--aarch64", action="store_true", help="examine the cross build")
    arguments = parser.parse_args(words)
    build = choose_build(root, arguments.aarch64)
    architecture, facts = survey(root, build)
    record = root / "abi" / f"{architecture}.txt"
    advice = "Declare a public function with KILN_API in include/kiln/, and hide all else."
    if complain("The libraries and the headers disagree:", rules.faults(facts), advice):
        return 1
    if arguments.action == "record":
        return 0 if write(record, facts, arguments.accept_breaks) else 1
    return 0 if check(record, facts, build.script) else 1


if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parent.parent, sys.argv[1:]))
