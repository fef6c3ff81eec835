"""`kiln build -j 16` beside `-j 1`, for a machine with 16 cores.

Sixteen different programs of thirty kernels are built on empty caches, once each way. The time is
the whole command's, so it includes the driver's start-up and finishing the entries. Afterwards the
first and the last program must be hits that compute the right result.
"""

from functools import partial

from harness.report import Report, Target, figure, ratio
from harness.runner import KERNELS, Bench

COUNT = 16


def build(bench: Bench, files: list[str], jobs: int) -> float:
    caches = bench.empty_caches()
    seconds = bench.run([bench.kiln, "build", "-j", str(jobs), *files], caches).seconds
    for path in files[0], files[-1]:
        bench.run_kiln(["start-kiln", "hit", path], caches)
    return seconds


def run(bench: Bench, report: Report) -> None:
    folder = bench.new_folder()
    source = (KERNELS / "thirty.cl").read_text()
    files = [str(folder / f"{number}.cl") for number in range(COUNT)]
    for number in range(COUNT):
        mark = f"kernel void mark(global int *out) {{ *out = {number}; }}\n"
        (folder / f"{number}.cl").write_text(source + mark)

    report.table("Command", "Seconds")
    times = {}
    for jobs in COUNT, 1:
        times[jobs] = report.attempt(f"parallel, -j {jobs}", partial(build, bench, files, jobs))
        report.row(f"kiln build -j {jobs}", figure(times[jobs]))
    report.judge([Target(f"-j 1 ÷ -j {COUNT}", ratio(times[1], times[COUNT]), "≥", 6)])
