"""Cold starts of Kiln and plain OpenCL alone, many times.

The samples are those of the suite `startup`. A compile's time moves by more than the target's
margin on a shared machine, so this takes many, in pairs, and gives the median of the pairs' ratios.
"""

import statistics
from functools import partial

from harness.report import Report, Target, figure
from harness.runner import Bench
from harness.sampling import Case, interleave
from harness.startup import COLD, KILN, PLAIN, Workload, cell

PAIRS = {"one": 25, "thirty": 9}
BOUNDS = {"first_result": 1.05, "process": 1.1}


def run(bench: Bench, report: Report) -> None:
    targets = []
    report.table("Kernels", PLAIN, KILN, "Pairs' ratios to the first result, least to most")
    for name, pairs in PAIRS.items():
        work = Workload(bench, name)
        plain, kiln = cases = [
            Case(f"cold, {name}, {side}", partial(work.sample, side, COLD))
            for side in (PLAIN, KILN)
        ]
        interleave(cases, report, bench.options.samples or pairs)
        both = list(zip(kiln.samples, plain.samples, strict=False))
        ratios = {what: sorted(a[what] / b[what] for a, b in both) for what in BOUNDS}
        spread = ratios["first_result"][:1] + ratios["first_result"][-1:]
        report.row(name, cell(plain), cell(kiln), " to ".join(map(figure, spread)))
        for what, bound in BOUNDS.items():
            median = statistics.median(ratios[what]) if both else None
            targets.append(Target(f"{name}, {what}: Kiln ÷ plain", median, "≤", bound))
    report.judge(targets)
