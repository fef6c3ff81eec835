"""Reading Matrix Market, for the suite `solve`.

The file has 200 MB of coordinate entries with 17 digits, seven to a row in scattered columns, and
is in the page cache. Each sample is a new process, and counts only if it found the file's numbers
of rows and entries and the sum of its values.
"""

import itertools
import math
import random
from functools import partial
from pathlib import Path

from harness.report import Report, Target, figure, ratio
from harness.runner import Bench, Failure
from harness.sampling import Case, interleave

ROWS = 780_000
OFFSETS = (0, 1, 997, 50_021, 210_011, 400_009, 650_011)
ENTRIES = ROWS * len(OFFSETS)
DISTINCT_VALUES = 100_003
SAMPLES = 3


def write_matrix(path: Path) -> float:
    """Returns the sum of the values."""
    draw = random.Random(1)
    values = [draw.uniform(-1, 2) * 10 ** draw.randint(-3, 3) for _ in range(DISTINCT_VALUES)]
    texts = itertools.cycle([f"{value:.16e}" for value in values])
    numbers = [str(row + 1) for row in range(ROWS)]
    with path.open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{ROWS} {ROWS} {ENTRIES}\n")
        for row, number in enumerate(numbers):
            lines = [f"{number} {numbers[row - offset]} {next(texts)}\n" for offset in OFFSETS]
            file.write("".join(lines))
    return math.fsum(itertools.islice(itertools.cycle(values), ENTRIES))


def sample(bench: Bench, path: Path, expected_sum: float) -> dict[str, float]:
    output = bench.run(["time-market", str(path)], bench.empty_caches())
    rows, entries, total = map(output.number, ("rows", "entries", "sum"))
    if (rows, entries) != (ROWS, ENTRIES) or not math.isclose(total, expected_sum, rel_tol=1e-9):
        raise Failure(f"expected {ROWS} {ENTRIES} {expected_sum}, but got {rows} {entries} {total}")
    return {name: output.number(name) for name in ("megabytes_a_second", "peak")}


def targets(bench: Bench, report: Report, host_bandwidth: float | None) -> list[Target]:
    path = bench.new_folder() / "matrix.mtx"
    case = Case("solve, Matrix Market", partial(sample, bench, path, write_matrix(path)))
    interleave([case], report, bench.options.samples or SAMPLES)
    rate = case.median("megabytes_a_second")
    text = f"Reading {path.stat().st_size / 1e6:.0f} MB of Matrix Market: {figure(rate, ' MB/s')}"
    if rate and host_bandwidth:
        text += f", {figure(ratio(rate * 1e8, host_bandwidth), '%')} of the bandwidth"
    report.paragraph(f"{text}.")
    path.unlink()
    return [
        Target("Reading Matrix Market", rate, "≥", 150, " MB/s"),
        Target("Reading Matrix Market: peak memory ÷ CSR", case.median("peak"), "≤", 3),
    ]
