"""Starts the programs in which Kiln takes turns with its peers."""

import site
import statistics
import sys
from dataclasses import dataclass
from functools import partial

from harness.report import Report
from harness.runner import KERNELS, Bench, Caches, Output

SETTINGS = {
    "BENCH_KERNELS": str(KERNELS),
    "BENCH_PYTHON": sys.executable,
    "BENCH_PEERS": str(KERNELS.parent / "peers"),
    "PYTHONUSERBASE": site.getuserbase(),  # HOME is replaced
    "KILN_FINISH": "off",  # a finisher would compile beside the timed runs
}


@dataclass(frozen=True)
class Contest:
    bench: Bench
    report: Report
    caches: Caches

    @property
    def environment(self) -> dict[str, str]:
        return self.bench.environment_with(self.caches, **SETTINGS)

    def run(self, command: list[str]) -> Output:
        return self.bench.run(command, self.caches, **SETTINGS)

    def samples(self, case: str, command: list[str]) -> dict[str, list[float]]:
        """Empty if the program fails."""
        output = self.report.attempt(case, partial(self.run, command))
        found = {name: output.numbers(name) for name in output.values} if output else {}
        self.report.samples[case] = found
        return found

    def medians(self, case: str, command: list[str], peers: list[str]) -> dict[str, float]:
        """Of each contender that ran, by "name" or "name.variant". Failing peers are left out."""
        alone = [[peer] for peer in peers if len(peers) > 1]
        for chosen in [peers, *alone, []] if peers else [peers]:
            modules = [str(self.bench.programs / f"peer-{peer}.so") for peer in chosen]
            if found := self.samples(", ".join([case, *chosen]), command + modules):
                return {name: statistics.median(times) for name, times in found.items()}
        return {}
