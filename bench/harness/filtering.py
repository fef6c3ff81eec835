"""One frame of the image filter, beside NPP or OpenCV, and on a GPU beside its floor.

Each row's contenders get the same image and weights from one process. First, each result must match
a loop in double precision on all four edges and on a lattice between them. Then they take turns. A
sample is a run of frames with one wait at its end, over their count. Kiln's frames are calls of
kiln_filter_apply on buffers. If the peer fails, the row is measured again without it. No
peer weights colours by alpha, so those rows have none.

The floor is the larger of a copy of the image on the device, which takes its turns too, and the
time of the multiply-adds at the device's peak rate.
"""

from dataclasses import dataclass

from harness.contest import Contest
from harness.report import Report, Target, figure, ratio
from harness.runner import Bench

ROUNDS = 5
MOST_OF_THE_FLOOR = 1.25
PIXELS = {"f32": "float", "rgba": "8-bit RGBA", "alpha": "8-bit RGBA weighted by alpha"}


@dataclass(frozen=True)
class Setting:
    side: int
    milliseconds: int  # of a sample
    peer: str
    speed_ups: dict[int, float]  # by taps, the least that the peer's time ÷ Kiln's may be


GPU = Setting(8192, 20, "NPP", {3: 1.1, 5: 1.4, 7: 6, 15: 5})
CPU = Setting(4096, 60, "OpenCV", {3: 1.2, 5: 2, 7: 3, 15: 3})


@dataclass(frozen=True)
class Work:
    taps: int
    pixel: str = "f32"
    weights: str = "random"

    @property
    def label(self) -> str:
        kind = " Gaussian" if self.weights == "gaussian" else ""
        return f"{self.taps}×{self.taps}{kind}, {PIXELS[self.pixel]}"

    @property
    def multiply_adds(self) -> int:
        """For each pixel."""
        each = 2 * self.taps if self.weights == "gaussian" else self.taps**2
        return each * (1 if self.pixel == "f32" else 4)


JUDGED = [Work(3), Work(5), Work(7), Work(15)]
OTHERS = [
    Work(3, "rgba"),
    Work(7, "rgba"),
    Work(13, "f32", "gaussian"),
    Work(13, "rgba", "gaussian"),
    Work(3, "alpha"),
    Work(13, "alpha", "gaussian"),
]


def floor_of(work: Work, setting: Setting, found: dict[str, float]) -> float | None:
    if "peak" not in found:
        return None
    return max(found["copy"], work.multiply_adds * setting.side**2 / found["peak"])


def run(bench: Bench, report: Report) -> None:
    on_gpu = bench.device.is_nvidia
    if not on_gpu and not bench.device.is_pocl:
        report.paragraph("This suite does not apply: its peers are for NVIDIA and for PoCL.")
        return
    setting = GPU if on_gpu else CPU
    contest = Contest(bench, report, bench.empty_caches())
    peer, against = setting.peer.lower(), f"{setting.peer} ÷ Kiln"
    columns = [f"Weights, on {setting.side:,}²", "Kiln, ms", f"{setting.peer}, ms", against]
    report.table(*columns, "Copy, ms", *(["Floor, ms", "Kiln ÷ floor"] if on_gpu else []))
    targets = []
    for work in JUDGED + OTHERS:
        command = ["time-filter", str(setting.side), work.pixel, work.weights, str(work.taps)]
        command += [str(bench.options.samples or ROUNDS), str(setting.milliseconds)]
        peers = [] if work.pixel == "alpha" else [peer]
        found = contest.medians(f"filter, {work.label}", command, peers)
        kiln, floor = found.get("kiln"), floor_of(work, setting, found)
        speed_up, of_floor = ratio(found.get(peer), kiln), ratio(kiln, floor)
        times = [figure(ratio(found.get(name), 1e-3)) for name in ("kiln", peer, "copy")]
        floors = [figure(ratio(floor, 1e-3)), figure(of_floor, "×")] if on_gpu else []
        report.row(work.label, *times[:2], figure(speed_up, "×"), times[2], *floors)
        if work in JUDGED:
            least = setting.speed_ups[work.taps]
            targets.append(Target(f"{work.label}: {against}", speed_up, "≥", least))
        if work in JUDGED and on_gpu:
            targets.append(Target(f"{work.label}: Kiln ÷ floor", of_floor, "≤", MOST_OF_THE_FLOOR))
    report.judge(targets)
