"""Takes the samples of several cases.

Timed cases take turns, so that a drifting machine treats them alike: one process runs at a time,
and each round starts with another case. Unless --samples says otherwise, the cost of a case's first
sample decides how many it gets: 15 of a fast one and 3 of a slow one. A case that no target depends
on gets a fifth of the time, and at least one sample.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from harness.report import Report
from harness.runner import Bench, Output

SECONDS_FOR_A_CASE = 8.0


@dataclass
class Case:
    name: str
    take: Callable[[], dict[str, float]]  # one sample, as named figures
    decides_target: bool = True
    most: int = 15
    samples: list[dict[str, float]] = field(default_factory=list)

    def median(self, figure: str) -> float | None:
        if not self.samples:
            return None
        return statistics.median(sample[figure] for sample in self.samples)

    def samples_wanted(self, cost: float) -> int:
        if self.decides_target:
            seconds, fewest = SECONDS_FOR_A_CASE, 3
        else:
            seconds, fewest = SECONDS_FOR_A_CASE / 5, 1
        return max(fewest, min(self.most, int(seconds / cost)))


def interleave(cases: list[Case], report: Report, samples: int | None) -> None:
    """Fills in the cases' samples. One that fails is left with none, and the others go on."""
    wanted = {case.name: samples or 1 for case in cases}
    round_number = 0
    while due := [case for case in cases if round_number < wanted[case.name]]:
        first = round_number % len(due)
        for case in due[first:] + due[:first]:
            start = time.perf_counter()
            sample = report.attempt(case.name, case.take)
            if sample is None:
                case.samples.clear()
                wanted[case.name] = 0
                continue
            case.samples.append(sample)
            if round_number == 0 and not samples:
                wanted[case.name] = case.samples_wanted(time.perf_counter() - start)
        round_number += 1
    report.samples |= {case.name: case.samples for case in cases}


def side_by_side(cases: list[Case], report: Report) -> None:
    """Takes `most` samples of each case, on all cores: only for figures that are not times."""
    jobs = {f"{case.name}, sample {n + 1}": case for case in cases for n in range(case.most)}
    samples = report.attempt_all({name: case.take for name, case in jobs.items()})
    for case, sample in zip(jobs.values(), samples, strict=True):
        if sample is not None:
            case.samples.append(sample)
    report.samples |= {case.name: case.samples for case in cases}


def measure(bench: Bench, report: Report, case: str, command: list[str]) -> Output | None:
    """Runs a program that takes its own samples, on empty caches."""
    output = report.attempt(case, partial(bench.run_kiln, command, bench.empty_caches()))
    if output:
        report.samples[case] = {name: output.numbers(name) for name in output.values}
    return output
