"""The solver's time to the answer, and one iteration beside its peers and the memory's bandwidth.

answers.py has the method for the first, and market.py that of the case named "market". The cases of
one iteration are named iteration,SYSTEM,SIDE,METHOD,TYPE, and --scale leaves them as they are.

Each row's contenders get the same system from one process. CG has the diagonal as its
preconditioner. First, x after three iterations, or a peer's product, must match plain loops on the
host. Then they take turns. A sample is the difference between a long run and one of a fifth as many
iterations, over the difference of the counts, so set-up is in nobody's time. Kiln's runs are calls
of kiln_solve on buffers. A peer with variants is judged by its fastest. If a peer fails, the row is
measured again without it.

The bandwidth is the best rate at which a kernel reads 1 GiB. A share counts the bytes that an
iteration has to move: the matrix, and each pass over a vector.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from harness import answers, market
from harness.contest import Contest
from harness.report import FAILED, Report, Target, figure, ratio
from harness.runner import KERNELS, Bench

ROUNDS = 5
GPU_MILLISECONDS, CPU_MILLISECONDS = 80, 300  # of a long run
TYPES = {"f32": 4, "f64": 8}
INDEX_SIZE = 4

NAMES = {
    "kiln": "Kiln",
    "cublas": "cuBLAS's gemv",
    "cusparse": "cuSPARSE's SpMV",
    "cupy": "CuPy's cg",
    "textbook": "Textbook loop",
    "openblas": "OpenBLAS's gemv",
    "viennacl": "ViennaCL's CG",
}
PRODUCTS = ("cublas", "cusparse", "openblas")

# A product reads x and writes y. Jacobi also reads b and the diagonal. CG makes its product (2),
# updates x and r (6, and the diagonal), and its direction (3).
VECTOR_PASSES = {"product": 2, "jacobi": 4, "cg": 12}


@dataclass(frozen=True)
class Work:
    system: str
    side: int
    method: str
    speed_ups: dict[str, float]  # the least that a peer's time ÷ Kiln's may be
    most_microseconds: float | None = None

    def name(self, precision: str) -> str:
        return f"iteration,{self.system},{self.side},{self.method},{precision}"

    def label(self, precision: str) -> str:
        if self.system == "dense":
            return f"Dense Jacobi, n = {self.side:,}, {precision}"
        return f"{'CG' if self.method == 'cg' else 'CSR Jacobi'}, {self.side}³, {precision}"

    def without(self, is_skipped: Callable[[str], bool]) -> "Work":
        kept = {peer: least for peer, least in self.speed_ups.items() if not is_skipped(peer)}
        return replace(self, speed_ups=kept)

    def bytes_moved(self, contender: str, precision: str) -> int:
        size = TYPES[precision]
        passes = VECTOR_PASSES["product" if contender in PRODUCTS else self.method]
        if self.system == "dense":
            return (self.side + passes) * self.side * size
        n = self.side**3
        return (7 * n - 6 * self.side**2) * (size + INDEX_SIZE) + n * (INDEX_SIZE + passes * size)


GPU_WORK = [
    Work("dense", 16_384, "jacobi", {"cublas": 1, "textbook": 15}),
    Work("dense", 1024, "jacobi", {}, most_microseconds=6),
    Work("grid", 256, "jacobi", {"cusparse": 1}),
    Work("grid", 256, "cg", {"cupy": 1.5}),
]
CPU_WORK = [
    Work("dense", 8192, "jacobi", {"openblas": 1 / 1.1}),
    Work("grid", 128, "jacobi", {}),
    Work("grid", 128, "cg", {"viennacl": 1}),
]


class Measurer(Contest):
    def bandwidth(self) -> float | None:
        rates = self.samples("solve, bandwidth", ["time-bandwidth", str(KERNELS / "bandwidth.cl")])
        return max(map(max, rates.values()), default=None)

    def seconds(self, work: Work, precision: str) -> dict[str, float]:
        """The median of each contender that ran, by "name" or "name.variant"."""
        options = self.bench.options
        length = CPU_MILLISECONDS if self.bench.device.is_pocl else GPU_MILLISECONDS
        command = ["time-solve", work.system, str(work.side), precision, work.method]
        command += [str(options.samples or ROUNDS), str(length)]
        return self.medians(f"solve, {work.label(precision)}", command, list(work.speed_ups))


def show(
    report: Report, work: Work, precision: str, seconds: dict[str, float], bandwidth: float | None
) -> None:
    for name, time in sorted(seconds.items(), key=lambda item: (item[0] != "kiln", item[0])):
        contender, _, variant = name.partition(".")
        rate = work.bytes_moved(contender, precision) / time
        report.row(
            work.label(precision),
            NAMES[contender] + (f" ({variant})" if variant else ""),
            figure(time * 1e6),
            figure(rate / 1e9),
            figure(ratio(rate * 100, bandwidth), "%"),
        )
    if not seconds:
        report.row(work.label(precision), NAMES["kiln"], *[FAILED] * 3)


def targets(work: Work, precision: str, seconds: dict[str, float]) -> list[Target]:
    label, kiln = work.label(precision), seconds.get("kiln")
    found = []
    for peer, speed_up in work.speed_ups.items():
        best = min((t for name, t in seconds.items() if name.startswith(peer)), default=None)
        if speed_up > 1:
            found.append(Target(f"{label}: {NAMES[peer]} ÷ Kiln", ratio(best, kiln), "≥", speed_up))
        else:
            name = f"{label}: Kiln ÷ {NAMES[peer]}"
            found.append(Target(name, ratio(kiln, best), "≤", 1 / speed_up))
    if work.most_microseconds:
        found.append(Target(label, ratio(kiln, 1e-6), "≤", work.most_microseconds, " µs"))
    return found


def iterations(measurer: Measurer, cases: list[tuple[Work, str]]) -> float | None:
    """Returns the bandwidth."""
    report, bandwidth, found = measurer.report, measurer.bandwidth(), []
    report.paragraph(f"The memory's bandwidth: {figure(ratio(bandwidth, 1e9), ' GB/s')}.")
    report.table("Work", "Contender", "Median µs", "GB/s", "Of the bandwidth")
    for work, precision in cases:
        seconds = measurer.seconds(work, precision)
        show(report, work, precision, seconds, bandwidth)
        found += targets(work, precision, seconds)
    report.judge(found)
    return bandwidth


def run(bench: Bench, report: Report) -> None:
    on_cpu, options = bench.device.is_pocl, bench.options
    if not on_cpu and not bench.device.is_nvidia:
        report.paragraph("This suite does not apply: its peers are for NVIDIA and for PoCL.")
        return
    measurer = Measurer(bench, report, bench.empty_caches())
    answers.run(measurer)
    cases = [
        (work.without(options.skips), precision)
        for work in (CPU_WORK if on_cpu else GPU_WORK)
        for precision in TYPES
        if options.chooses(work.name(precision))
    ]
    bandwidth = iterations(measurer, cases) if cases else None
    if options.chooses("market"):
        report.judge(market.targets(bench, report, bandwidth if on_cpu else None))
