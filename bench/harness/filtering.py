"""One frame of the image filter, beside NPP or OpenCV, and on a GPU beside its floor.

Each row's contenders get the same image and weights from one process. First, each result must match
a loop in double precision on all four edges and on a lattice between them. Then they take turns. A
sample is a run of frames with one wait at its end, over their count. Kiln's frames are calls of
kiln_filter_apply on buffers. The peer's time is that of its fastest call for the work. If the peer
fails, the row is measured again without it. No peer weights colours by alpha, so in those rows it
filters the four channels alike, which is less work.

The floor is the larger of a copy of the image on the device, which takes its turns too, and the
time of the multiply-adds at the device's peak rate. A box needs none of those.

The cases are named PIXEL,WEIGHTS,TAPS.
"""

from dataclasses import dataclass

from harness.contest import Contest
from harness.report import Report, Target, figure, ratio
from harness.runner import Bench

ROUNDS = 5
PIXELS = {"f32": "float", "rgba": "RGBA", "rgb": "RGB", "alpha": "RGBA weighted by alpha"}
CHANNELS = {"f32": 1, "rgba": 4, "rgb": 3, "alpha": 4}
BOXES = (3, 15, 63, 255)

# The weights that have targets on a GPU, with the most of the floor for floats and for bytes.
MOST_OF_THE_FLOOR = {
    ("random", 3): (1.1, 1.3),
    ("random", 7): (1.2, 1.6),
    ("random", 15): (1.3, 1.5),
    ("gaussian", 13): (1.2, 2.0),
}
WEIGHTS = [*MOST_OF_THE_FLOOR, ("gaussian", 61), *(("box", taps) for taps in BOXES)]
MOST_BETWEEN_BOXES = 2


@dataclass(frozen=True)
class Setting:
    side: int
    milliseconds: int  # of a sample
    peer: str


GPU = Setting(8192, 20, "NPP")
CPU = Setting(4096, 60, "OpenCV")


@dataclass(frozen=True)
class Work:
    pixel: str
    weights: str
    taps: int

    @property
    def name(self) -> str:
        return f"{self.pixel},{self.weights},{self.taps}"

    @property
    def label(self) -> str:
        square = f"{self.taps}×{self.taps}"
        kinds = {"gaussian": f"Gaussian, σ = {self.taps // 6}", "box": f"box, {square}"}
        return f"{PIXELS[self.pixel]}, {kinds.get(self.weights, square)}"

    @property
    def multiply_adds(self) -> int:
        """For each pixel."""
        each = {"random": self.taps**2, "gaussian": 2 * self.taps, "box": 0}
        return each[self.weights] * CHANNELS[self.pixel]

    @property
    def most_of_the_floor(self) -> float | None:
        bounds = MOST_OF_THE_FLOOR.get((self.weights, self.taps))
        return bounds[self.pixel != "f32"] if bounds and self.pixel != "alpha" else None


def floor_of(work: Work, setting: Setting, found: dict[str, float]) -> float | None:
    if "peak" not in found:
        return None
    return max(found["copy"], work.multiply_adds * setting.side**2 / found["peak"])


def fastest_call(found: dict[str, float], peer: str) -> tuple[str, float | None]:
    calls = [(time, name) for name, time in found.items() if name.startswith(f"{peer}.")]
    return (min(calls)[1].partition(".")[2], min(calls)[0]) if calls else ("", None)


def box_targets(times: dict[Work, float | None]) -> list[Target]:
    targets = []
    for pixel, label in PIXELS.items():
        boxes = [Work(pixel, "box", taps) for taps in BOXES]
        if all(box in times for box in boxes):
            found = [time for box in boxes if (time := times[box])]
            spread = max(found) / min(found) if len(found) == len(boxes) else None
            name = f"{label}: slowest ÷ fastest box"
            targets.append(Target(name, spread, "≤", MOST_BETWEEN_BOXES))
    return targets


def run(bench: Bench, report: Report) -> None:
    on_gpu = bench.device.is_nvidia
    if not on_gpu and not bench.device.is_pocl:
        report.paragraph("This suite does not apply: its peers are for NVIDIA and for PoCL.")
        return
    setting = GPU if on_gpu else CPU
    contest = Contest(bench, report, bench.empty_caches())
    peer, against = setting.peer.lower(), f"{setting.peer} ÷ Kiln"
    columns = [f"On {setting.side:,}²", "Kiln, ms", f"{setting.peer}, ms", "Its call", against]
    report.table(*columns, "Copy, ms", *(["Floor, ms", "Kiln ÷ floor"] if on_gpu else []))
    targets, times = [], {}
    for work in (Work(pixel, *weights) for pixel in PIXELS for weights in WEIGHTS):
        if not bench.options.chooses(work.name):
            continue
        command = ["time-filter", str(setting.side), work.pixel, work.weights, str(work.taps)]
        command += [str(bench.options.samples or ROUNDS), str(setting.milliseconds)]
        peers = [] if bench.options.skips(peer) else [peer]
        found = contest.medians(f"filter, {work.label}", command, peers)
        kiln = times[work] = found.get("kiln")
        floor, (call, theirs) = floor_of(work, setting, found), fastest_call(found, peer)
        speed_up, of_floor = ratio(theirs, kiln), ratio(kiln, floor)
        shown = [figure(ratio(time, 1e-3)) for time in (kiln, theirs, found.get("copy"), floor)]
        floors = [shown[3], figure(of_floor, "×")] if on_gpu else []
        report.row(work.label, *shown[:2], call, figure(speed_up, "×"), shown[2], *floors)
        targets.append(Target(f"{work.label}: {against}", speed_up, "≥", 1))
        if on_gpu and (most := work.most_of_the_floor):
            targets.append(Target(f"{work.label}: Kiln ÷ floor", of_floor, "≤", most))
    report.judge(targets + box_targets(times))
