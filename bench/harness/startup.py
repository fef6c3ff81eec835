"""Time from the build call to the first result, beside the alternatives.

Each sample is a new process. It opens the device and uploads its buffers, then times this: read
the source file (or the bare binary), build, create one kernel, launch it, read the result back and
compare it with a CPU reference. The harness also times the whole process, from start to exit.

Cold, every cache is a new folder. Warm, a contender has the folders that its last cold sample
left, after one more run that is not timed. The third state keeps its own cache and gives the driver
a new folder for each sample; for plain OpenCL that is the cold state, whose samples are reused.

Kiln runs with its defaults, and fails the sample unless it had the miss or hit that the state
means. Its finisher is waited for after each sample, so its time is in no figure. The bare binary
is the best that exists: the driver's, exported after a launch, or on NVIDIA a cubin made from it.
"""

from functools import partial

from harness.report import FAILED, Report, Target, difference, figure, ratio
from harness.runner import KERNELS, Bench, Caches, Failure, Output
from harness.sampling import Case, interleave

PLAIN, KILN, BOOST, BARE, PTX = "Plain OpenCL", "Kiln", "Boost.Compute", "Bare binary", "Bare PTX"
COLD, WARM, DRIVER_EMPTY = "cold", "warm", "driver's cache empty"
MOST_COLD_SAMPLES = 3
WARM_ALLOWANCE = 0.5e-3  # seconds


class Workload:
    """One source file, and what its contenders have cached and measured so far."""

    def __init__(self, bench: Bench, name: str) -> None:
        self.bench = bench
        self.name = name
        self.source = str(KERNELS / f"{name}.cl")
        binaries = bench.new_folder()
        self.exported = str(binaries / "exported")
        self.cubin = str(binaries / "cubin")
        self.caches = {contender: bench.empty_caches() for contender in contenders(bench)}
        self.cases: dict[tuple[str, str], Case] = {}

    def start(self, contender: str, state: str, caches: Caches) -> Output:
        if contender == KILN:
            outcome = "miss" if state == COLD else "hit"
            return self.bench.run_kiln(["start-kiln", outcome, self.source], caches)
        best = self.cubin if self.bench.device.is_nvidia else self.exported
        commands = {
            PLAIN: ["start-plain", "source", self.source],
            BOOST: ["start-boost", self.source],
            BARE: ["start-plain", "binary", best],
            PTX: ["start-plain", "binary", self.exported],
        }
        return self.bench.run(commands[contender], caches)

    def sample(self, contender: str, state: str) -> dict[str, float]:
        if state == COLD:
            self.caches[contender] = self.bench.empty_caches()
        caches = self.caches[contender]
        if state == DRIVER_EMPTY:
            caches = self.bench.empty_driver_cache(caches)
        output = self.start(contender, state, caches)
        return {"first_result": output.number("first_result"), "process": output.seconds}

    def export(self) -> None:
        self.bench.run(["start-plain", "source", self.source, self.exported], self.caches[PLAIN])

    def warm_up(self, contender: str) -> None:
        caches = self.caches[contender]
        if contender == BARE and self.bench.device.is_nvidia:
            self.bench.run(["make-cubin", self.exported, self.cubin], self.bench.empty_caches())
        if contender == BOOST and not any(caches.own.glob(".boost_compute/*/*/kernel")):
            raise Failure("the cold sample stored nothing in the offline cache")
        self.start(contender, WARM, caches)

    def median(self, contender: str, state: str, name: str = "first_result") -> float | None:
        return self.cases[contender, state].median(name)


def contenders(bench: Bench) -> list[str]:
    return [PLAIN, KILN, BOOST, BARE, *([PTX] if bench.device.is_nvidia else [])]


def decides_target(work: Workload, contender: str, state: str) -> bool:
    thirty = work.name == "thirty"
    deciders = {
        COLD: [PLAIN, KILN],
        WARM: [KILN, BARE, PLAIN] if thirty else [KILN, BARE],
        DRIVER_EMPTY: [KILN, BOOST] if thirty else [],
    }
    return contender in deciders[state]


def cell(case: Case | None) -> str:
    if case is None:
        return ""
    first_result, process = case.median("first_result"), case.median("process")
    if first_result is None or process is None:
        return FAILED
    return f"{figure(first_result * 1e3)} / {figure(process * 1e3)} ({len(case.samples)})"


def measure(work: Workload, state: str, report: Report) -> None:
    everyone = contenders(work.bench)
    taking_part = {COLD: [PLAIN, KILN, BOOST], WARM: everyone, DRIVER_EMPTY: everyone[1:]}[state]
    for contender in taking_part:
        case = work.cases[contender, state] = Case(
            f"startup, {work.name}, {state}, {contender}",
            partial(work.sample, contender, state),
            decides_target(work, contender, state),
        )
        if state == COLD:
            case.most = MOST_COLD_SAMPLES
    interleave(
        [work.cases[name, state] for name in taking_part], report, work.bench.options.samples
    )
    if state == DRIVER_EMPTY:
        work.cases[PLAIN, state] = work.cases[PLAIN, COLD]
    report.row(f"{work.name}, {state}", *(cell(work.cases.get((name, state))) for name in everyone))


def prepare_warm_states(workloads: list[Workload], report: Report) -> None:
    exports = {f"startup, {work.name}, export": work.export for work in workloads}
    warm_ups = {
        f"startup, {work.name}, warm-up, {contender}": partial(work.warm_up, contender)
        for work in workloads
        for contender in contenders(work.bench)
    }
    list(report.attempt_all(exports))
    list(report.attempt_all(warm_ups))


def common_targets(work: Workload) -> list[Target]:
    median = work.median
    first_result = ratio(median(KILN, COLD), median(PLAIN, COLD))
    process = ratio(median(KILN, COLD, "process"), median(PLAIN, COLD, "process"))
    warm = ratio(difference(median(KILN, WARM), WARM_ALLOWANCE), median(BARE, WARM))
    return [
        Target(f"{work.name}, cold, first result: Kiln ÷ plain", first_result, "≤", 1.05),
        Target(f"{work.name}, cold, process: Kiln ÷ plain", process, "≤", 1.1),
        Target(f"{work.name}, warm: (Kiln − 0.5 ms) ÷ bare binary", warm, "≤", 1.15),
    ]


def speed_up_targets(work: Workload) -> list[Target]:
    bounds: dict[tuple[str, str], float] = {}
    if work.bench.device.is_nvidia:
        bounds = {(PLAIN, WARM): 2, (PLAIN, DRIVER_EMPTY): 300, (BOOST, DRIVER_EMPTY): 100}
    elif work.bench.device.is_pocl:
        bounds = {(PLAIN, DRIVER_EMPTY): 15, (BOOST, DRIVER_EMPTY): 2.5}
    return [
        Target(
            f"{work.name}, {state}: {peer} ÷ Kiln",
            ratio(work.median(peer, state), work.median(KILN, state)),
            "≥",
            bound,
        )
        for (peer, state), bound in bounds.items()
    ]


def run(bench: Bench, report: Report) -> None:
    one, thirty = workloads = [Workload(bench, "one"), Workload(bench, "thirty")]
    cubin = " The bare binary is a cubin." if bench.device.is_nvidia else ""
    report.paragraph(f"Median ms to the first result / of the whole process (samples).{cubin}")
    report.table("Kernels, state", *contenders(bench))
    for work in workloads:
        measure(work, COLD, report)
    prepare_warm_states(workloads, report)
    for state in WARM, DRIVER_EMPTY:
        for work in workloads:
            measure(work, state, report)
    report.judge(common_targets(one) + common_targets(thirty) + speed_up_targets(thirty))
