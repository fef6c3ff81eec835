"""Sparse products, beside cuSPARSE on NVIDIA, and beside SciPy and ViennaCL on a CPU.

A case's contenders get the same CSR matrix from one process, with random values and a random x.
First, each row of each result must match plain loops on the host; AA is checked through (AA)x =
A(Ax). Then they take turns. A sample is a run of calls with one wait at its end, on the host's
clock, and a figure is the median sample. cuSPARSE's y = Ax is preprocessed, and is judged by the
faster of its two CSR algorithms. GB/s counts the matrix, x and y once.

The time of AA includes making the result and freeing the one before. cuSPARSE also allocates its
workspaces each time. "Kept" is cuSPARSE with them kept, as Kiln's pool keeps its scratch memory.
"Create" is kiln_matrix_create on buffers, with the release of the matrix before.

The cases are named WORK,KIND,ENTRIES,TYPE, where the work is multiply, square or others.
"""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from harness.cases import Figures, run_cases
from harness.contest import Contest
from harness.report import Report, Target, figure, ratio
from harness.runner import Bench

GPU_ROUNDS, CPU_ROUNDS = 3, 9  # the times of shared cores vary more
GPU_MILLISECONDS, CPU_MILLISECONDS = 10, 30  # of a sample
GPU_ENTRIES, CPU_ENTRIES = 40_000_000, 5_000_000
TYPES = {"f32": 4, "f64": 8}
INDEX_SIZE = 4
NAMES = {"cusparse": "cuSPARSE", "kept": "Kept", "scipy": "SciPy", "viennacl": "ViennaCL"}

# Each kind, and what its number of entries is divided by for AA, whose result is far larger.
KINDS = {
    "stencil-2d": 4,  # 5 points on a square
    "stencil-3d": 4,  # 7 points on a cube
    "stencil-27": 8,  # 27 points on a cube
    "block-fem": 20,  # hexahedra with three unknowns at a node, so 81 entries a row
    "banded": 8,  # 33 diagonals
    "power-law": 20,  # a directed graph of mean degree 16, whose degrees have the exponent 2.25
    "dense-row": 4,  # 5 points on a square, and one full row
    "empty-rows": 4,  # one row in eight has 1 to 31 entries, within 10,000 of the diagonal
    "random": 20,  # 1 to 31 entries a row, anywhere
}


@dataclass(frozen=True)
class Case:
    work: str
    kind: str
    entries: int
    precision: str

    @property
    def name(self) -> str:
        return f"{self.work},{self.kind},{self.entries},{self.precision}"

    @property
    def label(self) -> str:
        return f"{self.kind}, {self.precision}"


def measure(
    contest: Contest, work: str, peers: list[str], columns: list[str]
) -> Iterator[tuple[Case, Figures]]:
    """Starts a table, unless no case of this work is chosen."""
    options, on_gpu = contest.bench.options, contest.bench.device.is_nvidia
    entries = (GPU_ENTRIES if on_gpu else CPU_ENTRIES) * options.scale
    cases = [
        Case(work, kind, math.ceil(entries / (divisor if work == "square" else 1)), precision)
        for kind, divisor in KINDS.items()
        for precision in TYPES
    ]
    cases = [case for case in cases if options.chooses(case.name)]
    if cases:
        contest.report.table(*columns)
    rounds = options.samples or (GPU_ROUNDS if on_gpu else CPU_ROUNDS)
    command = ["time-matrices", str(rounds), str(GPU_MILLISECONDS if on_gpu else CPU_MILLISECONDS)]
    found = run_cases(contest, command, [case.name for case in cases], peers)
    return zip(cases, found, strict=True)


def size_of(found: Figures) -> tuple[int, int]:
    rows, entries = found.words.get("size", ["0", "0"])
    return int(rows), int(entries)


def peer_cell(found: Figures, peer: str, unit: float) -> str:
    name = found.fastest(peer)
    algorithm = f" ({name.partition('.')[2]})" if ".alg" in name else ""
    return figure(ratio(found.median(name), unit)) + algorithm


def gain(found: Figures, peer: str) -> float | None:
    return ratio(found.median(found.fastest(peer)), found.median("kiln"))


def summary(
    name: str, gains: list[float | None], mean_bound: float, least_bound: float
) -> list[Target]:
    known = [value for value in gains if value is not None]
    complete = len(known) == len(gains)
    mean, least = (statistics.geometric_mean(known), min(known)) if complete else (None, None)
    return [
        Target(f"{name}, geometric mean of {len(gains)}", mean, "≥", mean_bound),
        Target(f"{name}, least", least, "≥", least_bound),
    ]


def multiply(contest: Contest, peers: list[str]) -> list[Target]:
    columns = ["y = Ax", "Rows", "Entries", "Kiln, µs", "GB/s"]
    columns += [f"{NAMES[peer]}{ending}" for peer in peers for ending in (", µs", " ÷ Kiln")]
    gains: dict[str, list[float | None]] = {}
    for case, found in measure(contest, "multiply", peers, columns):
        (rows, entries), size, kiln = size_of(found), TYPES[case.precision], found.median("kiln")
        moved = entries * (size + INDEX_SIZE) + rows * (2 * size + INDEX_SIZE)
        cells = [figure(ratio(kiln, 1e-6)), figure(ratio(moved / 1e9, kiln))]
        for peer in peers:
            cells += [peer_cell(found, peer, 1e-6), figure(gain(found, peer))]
            name = f"y = Ax, {case.precision}: {NAMES[peer]} ÷ Kiln"
            gains.setdefault(name, []).append(gain(found, peer))
        contest.report.row(case.label, f"{rows:,}", f"{entries:,}", *cells)
    bounds = (1.05, 0.8) if contest.bench.device.is_nvidia else (1, 1)
    return [target for item in gains.items() for target in summary(*item, *bounds)]


def square(contest: Contest, peers: list[str]) -> list[Target]:
    shown = [*peers, "kept"] if "cusparse" in peers else peers
    columns = ["AA", "Entries", "Of the result", "Kiln, ms"]
    columns += [f"{NAMES[peer]}{ending}" for peer in shown for ending in (", ms", " ÷ Kiln")]
    targets = []
    for case, found in measure(contest, "square", peers, columns):
        cells = [figure(found.median("result")), figure(ratio(found.median("kiln"), 1e-3))]
        for peer in shown:
            cells += [peer_cell(found, peer, 1e-3), figure(gain(found, peer))]
        contest.report.row(case.label, f"{size_of(found)[1]:,}", *cells)
        if "cusparse" in peers:
            name = f"AA, {case.label}: Kiln ÷ cuSPARSE with its workspaces kept"
            targets.append(Target(name, ratio(1, gain(found, "kept")), "≤", 2))
    return targets


def others(contest: Contest) -> None:
    titles = dict(kiln="One vector", four="Four", interleaved="Four, interleaved", create="Create")
    for case, found in measure(contest, "others", [], ["Kiln, µs", *titles.values()]):
        times = [figure(ratio(found.median(name), 1e-6)) for name in titles]
        contest.report.row(case.label, *times)


def run(bench: Bench, report: Report) -> None:
    if not bench.device.is_pocl and not bench.device.is_nvidia:
        report.paragraph("This suite does not apply: its peers are for NVIDIA and for PoCL.")
        return
    contest = Contest(bench, report, bench.empty_caches())
    usual = ["cusparse"] if bench.device.is_nvidia else ["scipy", "viennacl"]
    peers = [peer for peer in usual if not bench.options.skips(peer)]
    report.judge(multiply(contest, peers))
    report.judge(square(contest, [peer for peer in peers if peer != "viennacl"]))
    others(contest)
