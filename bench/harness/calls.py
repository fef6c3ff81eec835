"""The cost of a kernel lookup that hits, and of a checked launch.

Lookups go round four kernel names in batches of 20,000, and the time is the median batch's.
Allocations are counted over all batches by replacing malloc and its relatives in the process.

Launches go to one queue in batches of 200, with all three arguments changing each time. Only the
host's calls are timed: the queue is drained between batches. Each round has a batch of Kiln's, one
of raw calls and a second one of raw calls, in an order that rotates. A ratio is the median of the
rounds' ratios, which cancels drift; that of the two raw batches shows the noise that is left.
"""

from harness.report import Report, Target, figure
from harness.runner import KERNELS, Bench
from harness.sampling import measure

SOURCE = str(KERNELS / "light.cl")
LOOKUP_ROUNDS = 51
LAUNCH_ROUNDS = 201


def lookup_targets(bench: Bench, report: Report, function: str) -> list[Target]:
    rounds = str(bench.options.samples or LOOKUP_ROUNDS)
    output = measure(bench, report, f"calls, {function}", ["time-lookup", function, SOURCE, rounds])
    nanoseconds = output.median("seconds") * 1e9 if output else None
    allocations = sum(output.numbers("allocations")) if output else None
    return [
        Target(f"{function} that hits", nanoseconds, "≤", 100, " ns"),
        Target(f"{function} that hits: allocations", allocations, "≤", 0, ""),
    ]


def launch_target(bench: Bench, report: Report) -> Target:
    rounds = str(bench.options.samples or LAUNCH_ROUNDS)
    output = measure(bench, report, "calls, launch", ["time-launch", SOURCE, rounds])
    if output:
        report.table("Launch with three arguments", "Median ns", "÷ raw")
        for side, name in (
            ("raw", "Raw calls"),
            ("control", "Raw calls again"),
            ("kiln", "kiln_run"),
        ):
            nanoseconds = output.median(side) * 1e9
            report.row(name, figure(nanoseconds), f"{output.ratio(side, 'raw'):.3f}")
    return Target(
        "Checked launch ÷ raw", output.ratio("kiln", "raw") if output else None, "≤", 1.05
    )


def run(bench: Bench, report: Report) -> None:
    report.judge(
        [
            *lookup_targets(bench, report, "kiln_lookup"),
            *lookup_targets(bench, report, "kiln_kernel"),
            launch_target(bench, report),
        ]
    )
