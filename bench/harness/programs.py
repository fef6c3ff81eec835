"""Real programs in successive containers, with default settings.

scripts/bench-programs installs the programs. Each run is a container: a PID namespace that ends
with its program, with an empty home, TMPDIR and driver cache, and only the chosen driver. A sample
without Kiln is a cold container, and a warm one that keeps the driver's and the program's caches. A
sample with Kiln is a first container, and a second that keeps only Kiln's folder. OpenCV has a
third, which also gets the cache that OpenCV itself wrote in the first. The two kinds of sample take
turns, and a ratio is that of the medians. Every run must give the same result.

Wall time is the container's, from start to end. CPU time is that of all its processes, whether
they are detached or not, and whether they end by themselves or with the container.

To see what the driver compiles again, the second container is repeated once, untimed, on a copy of
Kiln's folder as the first container left it.
"""

import re
import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from harness import compiles
from harness.container import Container, Outcome
from harness.report import Report, Target, difference, figure, ratio
from harness.runner import Bench, Failure
from harness.sampling import Case, interleave
from harness.vendors import only_chosen_driver
from harness.workloads import WORKLOADS, Unavailable, Workload

SAMPLES = 3
ALLOWANCE = 0.05  # seconds that the second container may take, besides a tenth more
COLD, WARM, FIRST, SECOND, OWN_CACHE = "cold", "warm", "first", "second", "own cache"
COMPILED, NOT_HITS, LEFT_BEHIND = "compiled again", "misses and bypasses", "left in TMPDIR"


def times(state: str, outcome: Outcome) -> dict[str, float]:
    return {state: outcome.output.seconds, f"{state}, CPU": outcome.cpu_seconds}


def builds_that_were_not_hits(outcome: Outcome) -> int:
    counts = re.search(r"kiln: (\d+) hits, (\d+) misses, (\d+) bypassed", outcome.output.messages)
    hits, misses, bypassed = map(int, counts.groups()) if counts else (0, 0, 0)
    if hits + misses + bypassed == 0:
        raise Failure(f"the layer saw no build: {outcome.output.messages.strip()}")
    return misses + bypassed


@dataclass
class Program:
    """Takes one program's samples, and remembers what its runs must agree on."""

    bench: Bench
    container: Container
    workload: Workload
    keeps_own_cache: bool
    result: str | None = None
    own_leftovers: set[str] = field(default_factory=set)  # in TMPDIR, even without Kiln
    compiled_again: int | None = None

    @property
    def command_with_kiln(self) -> list[str]:
        return [self.bench.kiln, "exec", "--stats", "--", *self.workload.command]

    def run(self, state: str, *kept: Path) -> Outcome:
        workload, container = self.workload, self.container
        command = workload.command if state in (COLD, WARM) else self.command_with_kiln
        try:
            outcome = container.run(command, *kept, **workload.settings)
            result = workload.result(outcome.output, container.work)
        except Failure as failure:
            if self.result is None:
                raise Unavailable(f"it fails on this driver without Kiln: {failure}") from failure
            raise Failure(f"{state}: {failure}") from failure
        if not result or self.result not in (None, result):
            raise Failure(f"{state}: the result {result!r} is not the first run's, {self.result!r}")
        self.result = result
        if workload.own_cache and not (container.program_caches / workload.own_cache).is_dir():
            raise Failure("the program keeps its cache outside the container")
        return outcome

    def sample_without_kiln(self) -> dict[str, float]:
        cold = self.run(COLD)
        warm = self.run(WARM, self.container.driver_cache, self.container.home)
        self.own_leftovers.update(cold.left_behind, warm.left_behind)
        return times(COLD, cold) | times(WARM, warm)

    def sample_with_kiln(self) -> dict[str, float]:
        home, cache = self.container.home, self.container.kiln_cache
        outcomes = {FIRST: self.run(FIRST)}
        saved = self.bench.new_folder()
        for folder in home, cache:
            shutil.copytree(folder, saved / folder.name, symlinks=True)

        def restore(*folders: Path) -> tuple[Path, ...]:
            for folder in folders:
                shutil.rmtree(folder)
                shutil.copytree(saved / folder.name, folder, symlinks=True)
            return folders

        outcomes[SECOND] = self.run(SECOND, cache)
        if self.keeps_own_cache:
            outcomes[OWN_CACHE] = self.run(OWN_CACHE, *restore(cache, home))
        if self.compiled_again is None and compiles.can_count(self.bench):
            command, settings = self.command_with_kiln, self.workload.settings
            self.compiled_again = compiles.count(
                self.bench, self.container, command, *restore(cache), **settings
            )
        shutil.rmtree(saved)

        left = {name for outcome in outcomes.values() for name in outcome.left_behind}
        sample: dict[str, float] = {
            NOT_HITS: builds_that_were_not_hits(outcomes[SECOND]),
            LEFT_BEHIND: len(left - self.own_leftovers),
        }
        for state, outcome in outcomes.items():
            sample |= times(state, outcome)
        return sample


def worst(case: Case, name: str) -> float | None:
    return max((sample[name] for sample in case.samples), default=None)


def targets_of(name: str, program: Program, plain: Case, kiln: Case) -> list[Target]:
    warm = plain.median(WARM)
    second = ratio(difference(kiln.median(SECOND), ALLOWANCE), warm)
    first = ratio(kiln.median(FIRST), plain.median(COLD))
    first_cpu = ratio(kiln.median(f"{FIRST}, CPU"), plain.median(f"{COLD}, CPU"))
    targets = [
        Target(f"{name}: first ÷ cold", first, "≤", 1.15),
        Target(f"{name}: first ÷ cold, CPU time", first_cpu, "≤", 1.3),
        Target(f"{name}: (second − 50 ms) ÷ warm", second, "≤", 1.1),
    ]
    if program.keeps_own_cache:
        own_cache = ratio(kiln.median(OWN_CACHE), warm)
        targets.append(Target(f"{name}: {OWN_CACHE} ÷ warm", own_cache, "≤", 1.1))
    counts = {f"{NOT_HITS} in the second": worst(kiln, NOT_HITS)}
    if compiles.can_count(program.bench):
        counts[f"kernels {COMPILED} in the second"] = program.compiled_again
    counts[f"files {LEFT_BEHIND}"] = worst(kiln, LEFT_BEHIND)
    return targets + [Target(f"{name}: {what}", n, "≤", 0, "") for what, n in counts.items()]


def cell(case: Case, state: str) -> str:
    return f"{figure(case.median(state))} ({figure(case.median(f'{state}, CPU'))})"


def measure(bench: Bench, report: Report, container: Container, name: str) -> list[Target]:
    program = Program(bench, container, WORKLOADS[name](bench), keeps_own_cache=name == "opencv")
    plain = Case(f"programs, {name}, without Kiln", program.sample_without_kiln)
    kiln = Case(f"programs, {name}, with Kiln", program.sample_with_kiln)
    interleave([plain, kiln], report, bench.options.samples or SAMPLES)
    cells = [cell(plain, COLD), cell(plain, WARM), cell(kiln, FIRST), cell(kiln, SECOND)]
    report.row(name, *cells, cell(kiln, OWN_CACHE) if program.keeps_own_cache else "")
    return targets_of(name, program, plain, kiln)


def prepare(bench: Bench) -> Container:
    """Fails if containers do not work here, which would otherwise have every program skipped."""
    container = Container(bench, only_chosen_driver(bench))
    container.run([str(bench.programs / "describe-device")])
    if compiles.can_count(bench):
        compiles.check_counting(bench, container)
    return container


def run(bench: Bench, report: Report) -> None:
    container = report.attempt("programs", partial(prepare, bench))
    if not container:
        return
    report.paragraph("Seconds of wall time, and of CPU time in brackets.")
    report.table("Program", "Cold", "Warm", "Kiln, first", "Kiln, second", "Kiln, own cache")
    targets, skipped = [], {}
    for name in bench.options.programs or WORKLOADS:
        try:
            targets += measure(bench, report, container, name)
        except Unavailable as reason:
            skipped[name] = str(reason)
    for name, why in skipped.items():
        report.skip(f"programs, {name}", why)
    if not compiles.can_count(bench):
        report.paragraph("This driver does not show its compiles, so only misses are counted.")
    if targets:
        report.judge(targets)
    else:
        report.fail("programs", "no program could be measured")
