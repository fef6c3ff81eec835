"""Programs that know nothing of Kiln, with and without the layer.

Each sample is a new process, timed from start to exit; with the layer, that includes `kiln exec`.
The two sides take turns, and a ratio is the median of the pairs' ratios. A sample counts only if
its result is right and it had the hits or misses that its state means. The finisher is waited for
after each sample, so its time is in no figure.

ffmpeg runs two filters on five small frames, on PoCL, and must give the same MD5 every time.
CLBlast multiplies two 512² matrices, on NVIDIA and on Intel's CPU runtime. Its time in builds is
taken by the program itself, above the layer, in the same way on both sides.

Launches are timed on the host in 101 batches of 200, from a program that was a hit, and a sample is
the median batch. A second plain contender shows the noise between processes.
"""

import re
import shutil
import statistics
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from harness.report import Report, Target, figure, ratio
from harness.runner import KERNELS, Bench, Caches, Failure, Output
from harness.sampling import Case, interleave

PLAIN, LAYER, CONTROL = "without the layer", "with the layer", "without it again"
COLD, SECOND_RUN, DRIVER_EMPTY = "cold", "second run", "driver's cache empty"
COMPILING_PAIRS, LAUNCH_PAIRS = 5, 25
FILTERS = (
    "testsrc=s=320x240:r=5:d=1,format=yuv420p,hwupload,"
    "convolution_opencl=0m=0 -1 0 -1 5 -1 0 -1 0,unsharp_opencl,hwdownload,format=yuv420p"
)
TIMES = ("builds", "launch")  # whatever else a program prints is its result


@dataclass
class Program:
    """A command, and what its earlier runs have left."""

    bench: Bench
    name: str
    command: list[str]
    caches: dict[str, Caches] = field(default_factory=dict)
    result: dict[str, list[str]] | None = None

    def run_in_layer(self, state: str, caches: Caches) -> Output:
        command = [self.bench.kiln, "exec", "--stats", "--", *self.command]
        output = self.bench.run_kiln(command, caches)
        counts = re.search(r"kiln: (\d+) hits?, (\d+) miss(?:es)?, 0 bypassed", output.messages)
        if not counts or [int(n) > 0 for n in counts.groups()] != [state != COLD, state == COLD]:
            expected = "misses" if state == COLD else "hits"
            raise Failure(f"expected only {expected}, but got: {output.messages.strip()}")
        return output

    def sample(self, side: str, state: str) -> dict[str, float]:
        if state == COLD:
            self.caches[side] = self.bench.empty_caches()
        if side not in self.caches:
            self.sample(side, COLD)
        caches = self.caches[side]
        if state == DRIVER_EMPTY:
            caches = self.bench.empty_driver_cache(caches)
        if side == LAYER:
            output = self.run_in_layer(state, caches)
        else:
            output = self.bench.run(self.command, caches)

        result = {name: values for name, values in output.values.items() if name not in TIMES}
        if self.result not in (None, result):
            raise Failure(f"the result {result} is not the first run's, {self.result}")
        self.result = result
        medians = {name: output.median(name) for name in TIMES if name in output.values}
        return medians | {"process": output.seconds}

    def measure(self, report: Report, state: str, pairs: int, *sides: str) -> list[Case]:
        cases = [
            Case(f"layer, {self.name}, {state}, {side}", partial(self.sample, side, state))
            for side in (PLAIN, LAYER, *sides)
        ]
        interleave(cases, report, self.bench.options.samples or pairs)
        return cases


def show(report: Report, label: str, plain: Case, other: Case, what: str) -> float | None:
    """Prints a row, and returns the median of other ÷ plain."""
    scale, unit = (1e9, " ns") if what == "launch" else (1e3, " ms")
    pairs = zip(other.samples, plain.samples, strict=False)
    ratios = sorted(a[what] / b[what] for a, b in pairs)
    median = statistics.median(ratios) if ratios else None
    spread = f"{median:.3g} ({ratios[0]:.3g} to {ratios[-1]:.3g})" if ratios else ""
    times = [figure(ratio(case.median(what), 1 / scale), unit) for case in (plain, other)]
    report.row(label, *times, spread, str(len(ratios)))
    return median


def start_up_targets(
    program: Program, report: Report, warm_state: str, what: str, gain: float
) -> list[Target]:
    """Cold, the whole process may cost a tenth more; warm, `what` must be `gain` times less."""
    plain, layer = program.measure(report, COLD, COMPILING_PAIRS)
    label = f"{program.name}, {COLD}, process"
    cost = show(report, label, plain, layer, "process")
    targets = [Target(f"{label}: with ÷ without", cost, "≤", 1.1)]

    plain, layer = program.measure(report, warm_state, COMPILING_PAIRS)
    label = f"{program.name}, {warm_state}"
    if what != "process":
        show(report, f"{label}, process", plain, layer, "process")
    share = show(report, f"{label}, {what}", plain, layer, what)
    return [*targets, Target(f"{label}, {what}: without ÷ with", ratio(1, share), "≥", gain)]


def ffmpeg_targets(bench: Bench, report: Report) -> list[Target]:
    ffmpeg = shutil.which("ffmpeg")
    if not ffmpeg:
        report.fail("layer, ffmpeg", "ffmpeg is not installed")
        return []
    device = f"opencl=cl:,device_name='{bench.device.name}'"
    command = [ffmpeg, "-nostdin", "-v", "error", "-init_hw_device", device]
    command += ["-filter_hw_device", "cl", "-filter_complex", FILTERS, "-f", "md5", "-"]
    program = Program(bench, "ffmpeg on PoCL", command)
    return start_up_targets(program, report, DRIVER_EMPTY, "process", 3)


def sgemm_targets(bench: Bench, report: Report) -> list[Target]:
    if not bench.device.is_nvidia and not bench.device.is_intel_cpu:
        return []
    command = [str(bench.programs / "sgemm")]
    if not Path(command[0]).exists():
        report.fail("layer, SGEMM", "CLBlast was not found when the build was configured")
        return []
    if bench.device.is_nvidia:
        program = Program(bench, "SGEMM on NVIDIA", command)
        return start_up_targets(program, report, DRIVER_EMPTY, "builds", 50)
    program = Program(bench, "SGEMM on Intel", command)
    return start_up_targets(program, report, SECOND_RUN, "process", 10)


def launch_target(bench: Bench, report: Report) -> Target:
    command = [str(bench.programs / "launch-plain"), str(KERNELS / "light.cl")]
    program = Program(bench, "launches", command)
    plain, layer, control = program.measure(report, SECOND_RUN, LAUNCH_PAIRS, CONTROL)
    show(report, "20,200 launches, process", plain, layer, "process")
    cost = show(report, "One launch", plain, layer, "launch")
    show(report, "One launch, with no layer on either side", plain, control, "launch")
    return Target("One launch: with ÷ without", cost, "≤", 1.05)


def run(bench: Bench, report: Report) -> None:
    report.table("Case", "Without", "With", "With ÷ without (least to most)", "Pairs")
    targets = ffmpeg_targets(bench, report) if bench.device.is_pocl else []
    report.judge([*targets, *sgemm_targets(bench, report), launch_target(bench, report)])
