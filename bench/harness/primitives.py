"""The primitives, beside CUB on NVIDIA and host loops on a CPU, and beside Boost.Compute on both.

Each case's contenders get the same input in one process. First, each result is checked on the host:
sums, selections and histograms against loops, and sorts by their order, their stability and a hash
of their contents. Then they take turns. A time is the host's, from a call to the end of the wait
for it. Results stay on the device, and a sort gets its input back between calls, untimed. A sample
is the median call of 10 ms of calls, and a figure is the median sample.

Half of the elements are selected. A histogram has 256 even bins. The values of pairs are uint.
"Portable" is Kiln with the kernels that every other GPU gets. A map is out = 3 x + 1, and its peer
is a copy on the device. Scratch memory is the pool's size over that of the keys and values.
"""

from dataclasses import dataclass

from harness.contest import Contest
from harness.report import Report, Target, figure, ratio
from harness.runner import Bench

GPU_ROUNDS, CPU_ROUNDS = 5, 15  # the times of shared cores vary more
LARGE, SMALL, ON_CPU = 2**26, 100_000, 2**21
TYPES = ("uint", "float")
SORTS = ("sort", "pairs")

# The most that Kiln's time ÷ CUB's may be.
BOUNDS = {
    LARGE: dict(sum=1.05, scan=1.10, select=1.15, sort=1.15, pairs=1.20, histogram=1.25),
    SMALL: dict(sum=1.5, scan=1.5, select=1.5, sort=1.25, pairs=1.25, histogram=1.5),
}


@dataclass(frozen=True)
class Case:
    work: str
    element: str
    count: int
    distribution: str = "random"

    @property
    def name(self) -> str:
        return f"{self.work},{self.element},{self.distribution},{self.count}"

    @property
    def label(self) -> str:
        kind = "" if self.distribution == "random" else f" {self.distribution}"
        return f"{self.work}, {self.count:,}{kind} {self.element}"


Figures = dict[Case, dict[str, float]]


def other_inputs(count: int) -> list[Case]:
    cases = [Case(work, "ulong", count) for work in SORTS]
    cases += [Case("sort", "uint", count, kind) for kind in ("skewed", "sorted", "equal", "narrow")]
    return cases + [Case("histogram", "uint", count, kind) for kind in ("skewed", "equal")]


def measure(contest: Contest, title: str, cases: list[Case], peers: list[str]) -> Figures:
    usual = GPU_ROUNDS if contest.bench.device.is_nvidia else CPU_ROUNDS
    rounds = str(contest.bench.options.samples or usual)
    command = ["time-primitives", rounds, " ".join(case.name for case in cases)]
    found = contest.medians(f"primitives, {title}", command, peers)
    figures: Figures = {case: {} for case in cases}
    for case in cases:
        for name, value in found.items():
            if name.startswith(f"{case.name},"):
                figures[case][name.rpartition(",")[2]] = value
    return figures


def show(report: Report, figures: Figures, columns: dict[str, str]) -> None:
    report.table("Work", *(f"{title}, ms" for title in columns.values()), "Scratch ÷ data")
    for case, found in figures.items():
        times = [f"{found[name] * 1e3:.4g}" if name in found else "" for name in columns]
        report.row(case.label, *times, figure(found.get("scratch")))


def scratch_target(case: Case, found: dict[str, float]) -> Target:
    most = 1.05 if case.work in SORTS else 0.01
    return Target(f"{case.label}: scratch ÷ data", found.get("scratch"), "≤", most)


def gpu_targets(case: Case, found: dict[str, float]) -> list[Target]:
    def target(first: str, second: str, most: float) -> Target:
        measured = ratio(found.get(first), found.get(second))
        return Target(f"{case.label}: {first} ÷ {second}", measured, "≤", most)

    if case.work == "map":
        return [target("kiln", "copy", round(1 / 0.95, 4))]
    targets = [target("kiln", "cub", BOUNDS[case.count][case.work])]
    if case.work in ("scan", "sort") and case.count == LARGE:
        targets.append(target("portable", "cub", 2))
    if case.work != "histogram":
        targets.append(target("portable", "boost", 1))
    return targets + ([scratch_target(case, found)] if case.count == LARGE else [])


def cpu_targets(case: Case, found: dict[str, float]) -> list[Target]:
    gain = ratio(found.get("host"), found.get("kiln"))
    least = 8 if case.work == "sort" else 1
    return [Target(f"{case.label}: host ÷ kiln", gain, "≥", least), scratch_target(case, found)]


def run_on_gpu(contest: Contest, report: Report) -> None:
    cases = [Case(work, kind, n) for n in BOUNDS for work in BOUNDS[n] for kind in TYPES]
    cases += [Case("map", kind, LARGE) for kind in TYPES]
    judged = measure(contest, "random", cases, ["cub", "boost_compute"])
    others = measure(contest, "other inputs", other_inputs(LARGE), ["cub"])
    columns = dict(kiln="Kiln", cub="CUB", portable="Portable", boost="Boost.Compute", copy="Copy")
    show(report, judged | others, columns)
    report.judge([target for item in judged.items() for target in gpu_targets(*item)])


def run_on_cpu(contest: Contest, report: Report) -> None:
    works = ("sum", "scan", "select", "sort")
    cases = [Case(work, kind, ON_CPU) for work in works for kind in TYPES]
    judged = measure(contest, "random", cases, ["host", "boost_compute"])
    cases = [Case(work, "uint", ON_CPU) for work in ("pairs", "histogram", "map")]
    others = measure(contest, "other inputs", cases + other_inputs(ON_CPU), ["host"])
    show(
        report, judged | others, dict(kiln="Kiln", host="Host", boost="Boost.Compute", copy="Copy")
    )
    report.judge([target for item in judged.items() for target in cpu_targets(*item)])


def run(bench: Bench, report: Report) -> None:
    contest = Contest(bench, report, bench.empty_caches())
    if bench.device.is_nvidia:
        run_on_gpu(contest, report)
    elif bench.device.is_pocl:
        run_on_cpu(contest, report)
    else:
        report.paragraph("This suite does not apply: its peers are for NVIDIA and for PoCL.")
