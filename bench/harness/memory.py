"""Peak memory beside plain OpenCL, and growth over many launches and open-close cycles.

The peak is the resident set of the start-up suite's programs, cold and then warm. It leaves out the
finisher, which is a process of its own.

Growth is the change of the resident set over the repeats, after a tenth as many to warm up. The
same loop runs with raw calls, so that a driver's leak shows on both sides, and Kiln counts as flat
within 1 MB of that. The change of malloc's bytes in use is given too, since it shows smaller leaks.
A cycle opens a kiln, takes a program from the cache folder, makes two buffers, launches and closes;
the raw one loads a binary. A loop stops after a minute, and the table gives the repeats it did; if
those with a fresh context do not finish, those on an adopted one stand for them.

Nothing here is timed, so the processes run side by side.
"""

from dataclasses import dataclass
from functools import partial

from harness.report import FAILED, Report, Target, difference, figure
from harness.runner import KERNELS, Bench
from harness.sampling import Case, side_by_side

MEGABYTE = 1e6
CYCLES = 10_000
PEAK_SAMPLES = 3
SIDES = ("plain", "kiln")
STATES = ("cold", "warm")


@dataclass(frozen=True)
class Loop:
    name: str
    kind: str
    repeats: int
    launch_every: int = 1


def loops(bench: Bench) -> list[Loop]:
    # NVIDIA's driver takes 0.1 to 0.2 s to create a context, and milliseconds to load a program.
    slow = bench.device.is_nvidia
    return [
        Loop("Launches", "launches", 1_000_000),
        Loop("Cycles on an adopted context", "adopted", CYCLES, launch_every=10 if slow else 1),
        Loop("Cycles with a fresh context", "fresh", 20 if slow else CYCLES),
    ]


def take_peaks(bench: Bench, workload: str, side: str) -> dict[str, float]:
    source, caches = str(KERNELS / f"{workload}.cl"), bench.empty_caches()
    outputs = [
        bench.run_kiln(["start-kiln", outcome, source], caches)
        if side == "kiln"
        else bench.run(["start-plain", "source", source], caches)
        for outcome in ("miss", "hit")
    ]
    return {
        state: output.number("peak_memory") / MEGABYTE
        for state, output in zip(STATES, outputs, strict=True)
    }


def take_growth(bench: Bench, loop: Loop, side: str) -> dict[str, float]:
    source = str(KERNELS / "light.cl")
    command = ["growth", side, loop.kind, source, str(loop.repeats), str(loop.launch_every)]
    output = bench.run(command, bench.empty_caches())
    return {
        "repeats": output.number("repeats"),
        "resident": output.number("resident_growth") / MEGABYTE,
        "heap": output.number("heap_growth") / MEGABYTE,
    }


def report_peaks(peaks: dict[str, list[Case]], report: Report) -> list[Target]:
    targets = []
    report.table("Peak resident MB", "Plain OpenCL", "Kiln")
    for workload, cases in peaks.items():
        for state in STATES:
            plain, kiln = (case.median(state) for case in cases)
            report.row(f"{workload}, {state}", figure(plain), figure(kiln))
            name = f"{workload}, {state}, peak: Kiln − plain"
            targets.append(Target(name, difference(kiln, plain), "≤", 5, " MB"))
    return targets


def growth_cell(case: Case) -> str:
    if not case.samples:
        return FAILED
    resident, heap, repeats = (
        figure(case.median(name)) for name in ("resident", "heap", "repeats")
    )
    return f"{resident} / {heap} ({repeats})"


def report_growth(growths: dict[Loop, list[Case]], report: Report) -> list[Target]:
    targets = []
    report.table("Growth in MB: resident / heap (repeats)", "Raw calls", "Kiln")
    for loop, cases in growths.items():
        report.row(loop.name, *map(growth_cell, cases))
        plain, kiln = (case.median("resident") for case in cases)
        # Kiln's growth can be told from the driver's only if both loops ran equally long.
        complete = all(case.median("repeats") == loop.repeats for case in cases)
        excess = difference(kiln, plain) if complete else None
        if complete or loop.kind != "fresh":
            targets.append(Target(f"{loop.name}: Kiln − raw", excess, "≤", 1, " MB"))
    return targets


def run(bench: Bench, report: Report) -> None:
    growths = {
        loop: [
            Case(f"memory, {loop.kind}, {side}", partial(take_growth, bench, loop, side), most=1)
            for side in SIDES
        ]
        for loop in loops(bench)
    }
    samples = bench.options.samples or PEAK_SAMPLES
    peaks = {
        name: [
            Case(f"memory, {name}, {side}", partial(take_peaks, bench, name, side), most=samples)
            for side in SIDES
        ]
        for name in ("one", "thirty")
    }
    side_by_side([case for pair in [*growths.values(), *peaks.values()] for case in pair], report)
    report.judge(report_peaks(peaks, report) + report_growth(growths, report))
    if bench.device.is_nvidia:
        report.paragraph(
            "Contexts are slow to create here, so the 10,000 cycles adopt one, and every tenth "
            "loads a program and launches. The few cycles with a fresh context all do."
        )
