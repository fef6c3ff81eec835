"""A warm compile-and-link, beside raw calls.

Each sample is a new process that compiles two files, links them, launches the kernel and checks
its result. Both contenders have run once before on the same folders, so the driver's cache is as
warm as it gets. They differ only in the compile and link calls.
"""

from functools import partial

from harness.report import Report, Target, figure, ratio
from harness.runner import KERNELS, Bench, Caches
from harness.sampling import Case, interleave

FILES = [str(KERNELS / name) for name in ("linked_kernel.cl", "linked_maths.cl")]


def sample(bench: Bench, mode: str, caches: Caches) -> dict[str, float]:
    output = bench.run_kiln(["start-linked", mode, *FILES], caches)
    return {"first_result": output.number("first_result")}


def run(bench: Bench, report: Report) -> None:
    cases = []
    for name, cold, warm in ("Plain OpenCL", "plain", "plain"), ("Kiln", "miss", "hit"):
        caches = bench.empty_caches()
        report.attempt(f"linking, {name}, warm-up", partial(sample, bench, cold, caches))
        cases.append(Case(name, partial(sample, bench, warm, caches)))
    interleave(cases, report, bench.options.samples)

    report.table("Warm compile and link", "Median ms to the first result", "Samples")
    times = [case.median("first_result") for case in cases]
    for case, seconds in zip(cases, times, strict=True):
        report.row(case.name, figure(ratio(seconds, 1e-3)), str(len(case.samples)))
    if bench.device.is_pocl:
        report.judge([Target("Plain OpenCL ÷ Kiln", ratio(times[0], times[1]), "≥", 50)])
