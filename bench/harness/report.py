"""Prints Markdown as results arrive, keeps failures from spreading, and gathers it all for JSON."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypeVar

from harness.runner import Failure

T = TypeVar("T")

FAILED = "failed"
SHOWN_OF_A_FAILURE = 600  # characters


@dataclass(frozen=True)
class Target:
    """A figure and its bound. `measured` is None where a case that it needs has failed."""

    name: str
    measured: float | None
    relation: Literal["≤", "≥"]
    bound: float
    unit: str = "×"

    @property
    def verdict(self) -> str:
        if self.measured is None:
            return "not measured"
        margin = self.bound - self.measured if self.relation == "≤" else self.measured - self.bound
        return "met" if margin >= 0 else "missed"


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or denominator is None else numerator / denominator


def difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second


def figure(value: float | None, unit: str = "") -> str:
    """Three or four significant digits, with no exponent."""
    if value is None:
        return FAILED
    decimals = 0 if value == round(value) else sum(abs(value) < limit for limit in (2, 10, 100))
    return f"{value:,.{decimals}f}{unit}"


class Report:
    def __init__(self) -> None:
        self.samples: dict[str, object] = {}
        self.targets: list[Target] = []
        self.failures: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    @property
    def passed(self) -> bool:
        return not self.failures and all(target.verdict == "met" for target in self.targets)

    def paragraph(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def table(self, *columns: str) -> None:
        self.paragraph(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")

    def row(self, *cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    def judge(self, targets: list[Target]) -> None:
        if targets:
            self.table("Target", "Bound", "Measured", "")
        for target in targets:
            bound = f"{target.relation} {target.bound:g}{target.unit}"
            self.row(target.name, bound, figure(target.measured, target.unit), target.verdict)
        self.targets += targets

    def fail(self, case: str, reason: str) -> None:
        self.failures[case] = reason
        print(f"{case}: {reason[:SHOWN_OF_A_FAILURE]}", file=sys.stderr, flush=True)

    def skip(self, case: str, reason: str) -> None:
        self.skipped[case] = reason
        self.paragraph(f"Skipped {case}: {' '.join(reason.split())[:SHOWN_OF_A_FAILURE]}")

    def attempt(self, case: str, work: Callable[[], T]) -> T | None:
        """The result of `work`, or None with its failure recorded."""
        try:
            return work()
        except Failure as failure:
            self.fail(case, str(failure))
            return None

    def attempt_all(self, cases: Mapping[str, Callable[[], T]]) -> Iterator[T | None]:
        """attempt() on all cores, so only for what is not timed. The results keep their order."""
        # Spare workers, so that one case more than there are cores does not double the wait.
        with ThreadPoolExecutor(len(os.sched_getaffinity(0)) * 3 // 2) as pool:
            yield from pool.map(self.attempt, cases.keys(), cases.values())
