"""Reads, writes, copies and rectangles, beside the raw calls.

Each case first runs once on random bytes and is compared with its source, which also builds the
copy kernel and maps the staging memory. Then single blocking calls are timed on the host's clock. A
round has Kiln's call, the raw call and the raw call again, in a shuffled order. A ratio is the
median of the rounds' ratios; that of the two raw calls shows the noise that is left. Rectangles on
the device also run beside a linear copy of as many bytes. A narrow one moves along its rows from
call to call, so that it is not served from the device's cache.

The gains are targets on NVIDIA only. Other drivers get a shorter sweep, with fewer large cases.
"""

from dataclasses import dataclass
from functools import partial

from harness.report import Report, Target, figure
from harness.runner import Bench, Output
from harness.sampling import measure

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
MILLISECONDS_FOR_A_CASE = 80


@dataclass(frozen=True)
class Case:
    """A rectangle, in bytes, rows and slices, at `x` in a grid. Its other side is packed."""

    operation: str
    width: int
    height: int
    depth: int
    row_pitch: int
    x: int = 0

    @property
    def word(self) -> str:
        pitches = (self.row_pitch, self.row_pitch * self.height)
        fields = (self.operation, self.width, self.height, self.depth, *pitches, self.x)
        return ",".join(map(str, fields))

    @property
    def size(self) -> int:
        return self.width * self.height * self.depth

    @property
    def name(self) -> str:
        if self.width == self.row_pitch:
            return f"{self.operation} {bytes_text(self.size)}"
        shape = f"{bytes_text(self.width)} × {self.height} × {self.depth}"
        return f"{self.operation} {shape}, pitch {self.row_pitch}, from {self.x}"


def bytes_text(size: int) -> str:
    units = ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB"), (1, "B"))
    return next(f"{size // unit} {name}" for unit, name in units if size % unit == 0)


def linear(operation: str, size: int) -> Case:
    return Case(operation, size, 1, 1, size)


FACE = Case("gather", 4, 512, 512, 2 * KIB)
WIDE_ROWS = Case("gather", 16 * KIB, 8192, 1, 32 * KIB)
LARGE_WRITE, LARGE_READ = linear("write", GIB), linear("read", GIB)


def rectangles(most_bytes: int) -> list[Case]:
    """Widths from a byte to a MiB at each alignment, from a few rows to a grid of `most_bytes`."""
    rows = [(1, 64, 0), (4, 2 * KIB, 0), (24, 256, 8), (256, KIB, 0), (1001, 2003, 1)]
    rows += [(31, 67, 1), (62, 130, 2), (100, 200, 4), (MIB, 2 * MIB, 0), (MIB - 4, MIB, 4)]
    rows += [(4088, 4096, 4), (16 * KIB, 32 * KIB, 0), (16382, 16 * KIB, 2), (MIB - 1, MIB, 1)]
    return [
        Case(operation, width, height, 1, pitch, x)
        for width, pitch, x in sorted(rows)
        for height in (4, 64, 1024, 4096, 16384, 262144)
        if pitch * height <= most_bytes
        for operation in ("gather", "scatter")
    ]


def sweep(bench: Bench) -> list[Case]:
    sizes = [1, 256, 4 * KIB, 64 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB]
    cases = [linear(name, size) for name in ("write-pinned", "read-pinned") for size in sizes[::3]]
    if bench.device.is_nvidia:
        sizes = sorted([*sizes, 2 * MIB, 8 * MIB, 32 * MIB, 256 * MIB])
        cases += [linear("copy", GIB)]
    cases += [linear(name, size) for name in ("write", "read", "copy") for size in sizes]
    cases += rectangles(256 * MIB if bench.device.is_nvidia else 4 * MIB)
    cases += [
        Case("gather", width, height, depth, 2 * width)
        for width, height, depth in ((4, 4, 64), (64, 4, 512), (8, 64, 64), (KIB, 64, 64))
    ]
    cases += [
        Case(operation, width, height, depth, 2 * width)
        for operation in ("write-rectangle", "read-rectangle")
        for width, height, depth in ((16, 4, 1), (256, 32, 32), (16 * KIB, 1024, 1))
    ]
    return cases


@dataclass(frozen=True)
class Timing:
    output: Output
    case: Case

    def median(self, contender: str) -> float:
        return self.output.median(f"{self.case.word}:{contender}")

    def ratio(self, numerator: str, denominator: str) -> float:
        return self.output.ratio(f"{self.case.word}:{numerator}", f"{self.case.word}:{denominator}")


def time_cases(bench: Bench, report: Report, title: str, cases: list[Case]) -> dict[Case, Timing]:
    command = ["time-transfers", str(MILLISECONDS_FOR_A_CASE), *(case.word for case in cases)]
    output = measure(bench, report, f"transfers, {title}", command)
    if not output:
        return {}
    timings = {case: Timing(output, case) for case in cases}
    report.table(title, "Raw µs", "Kiln µs", "Kiln GB/s", "Kiln ÷ raw", "Raw again ÷ raw")
    for case, timing in timings.items():
        raw, kiln = timing.median("raw"), timing.median("kiln")
        report.row(
            case.name,
            *map(figure, (raw * 1e6, kiln * 1e6, case.size / kiln / 1e9)),
            *(f"{timing.ratio(side, 'raw'):.3f}" for side in ("kiln", "control")),
        )
    return timings


def gain(timings: dict[Case, Timing], case: Case, baseline: str) -> float | None:
    return timings[case].ratio(baseline, "kiln") if case in timings else None


def run(bench: Bench, report: Report) -> None:
    headline = time_cases(bench, report, "Headline", [FACE, WIDE_ROWS, LARGE_WRITE, LARGE_READ])
    swept = time_cases(bench, report, "Sweep", sweep(bench))
    ratios = [timing.ratio("kiln", "raw") for timing in (headline | swept).values()]
    targets = [Target("Slowest case ÷ raw", max(ratios) if headline and swept else None, "≤", 1.05)]
    if bench.device.is_nvidia:
        over = partial(gain, headline)
        targets += [
            Target("Strided face of a 512³ grid: speed-up", over(FACE, "raw"), "≥", 5),
            Target("Wide rows: rate ÷ a linear copy's", over(WIDE_ROWS, "linear"), "≥", 0.85),
            Target("1 GiB from pageable memory: speed-up", over(LARGE_WRITE, "raw"), "≥", 2),
            Target("1 GiB to pageable memory: speed-up", over(LARGE_READ, "raw"), "≥", 2),
        ]
    report.judge(targets)
