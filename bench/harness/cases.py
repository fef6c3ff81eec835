"""Runs a list of cases in one process, and hands on each one's figures as soon as it has them.

The program takes the cases' names as one argument, and its peers after that. It prints lines of
"CASE,NAME VALUE...", and "CASE,done" after each case. If it ends early, the case at hand has
failed, and a new process does the rest. A case that fails beside peers is tried again without them.
"""

import statistics
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.contest import Contest
from harness.runner import TIME_LIMIT, Failure


@dataclass
class Figures:
    """The words that followed each name. There are none for a case that failed."""

    words: dict[str, list[str]] = field(default_factory=dict)

    def median(self, name: str) -> float | None:
        return statistics.median(map(float, self.words[name])) if name in self.words else None

    def fastest(self, peer: str) -> str:
        """The name of its best variant, or its own if it has none."""
        variants = [name for name in self.words if name.startswith(f"{peer}.")]
        return min(variants, key=lambda name: self.median(name) or 0, default=peer)


def run_once(contest: Contest, command: list[str]) -> Iterator[Figures]:
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        try:
            process = subprocess.Popen(
                command, env=contest.environment, stdout=subprocess.PIPE, stderr=messages, text=True
            )
        except OSError as error:
            raise Failure(f"{error}; is the build configured with -DKILN_BENCHMARKS=ON?") from error
        with process:
            figures = Figures()
            while line := read_line(process):
                key, *words = line.split() or [""]
                name = key.rpartition(",")[2]
                if name == "done":
                    yield figures
                    figures = Figures()
                else:
                    figures.words[name] = words
        if process.returncode != 0:
            messages.seek(0)
            raise Failure(f"it ended with status {process.returncode}: {messages.read().strip()}")


def read_line(process: "subprocess.Popen[str]") -> str:
    """Kills a process that stays silent for too long."""
    assert process.stdout
    watchdog = threading.Timer(TIME_LIMIT, process.kill)
    watchdog.start()
    try:
        return process.stdout.readline()
    finally:
        watchdog.cancel()


def run_cases(
    contest: Contest, command: list[str], cases: list[str], peers: list[str]
) -> Iterator[Figures]:
    """Gives the figures of each case, in order."""
    program, report = contest.bench.programs / command[0], contest.report
    modules = [str(contest.bench.programs / f"peer-{peer}.so") for peer in peers]
    left = list(cases)
    while left:
        try:
            for figures in run_once(
                contest, [str(program), *command[1:], " ".join(left), *modules]
            ):
                report.samples[f"{command[0]}, {left.pop(0)}"] = figures.words
                yield figures
            if left:
                raise Failure("it ended without a result")
        except Failure as failure:
            failed, left = left[:1], left[1:]
            report.fail(", ".join([command[0], *failed, *peers]), str(failure))
            yield from (
                run_cases(contest, command, failed, []) if peers else [Figures()] * len(failed)
            )
