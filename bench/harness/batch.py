"""kiln filter on 100 JPEG photographs, beside a Python loop over OpenCV.

Both blur with a sigma of 2, and write JPEG of quality 95 into an empty folder. Kiln's time is that
of the whole command, with its kernels cached. OpenCV's is that of the loop over imread,
GaussianBlur and imwrite, without Python's start, and with a thread allowed for each core. At this
quality Kiln stores colour at full resolution and OpenCV at half, which is less work. The target is
against that default, and another column has OpenCV at full resolution.

The photographs are drawn by bench/workloads/photographs.py. Before any timing, each contender runs
once, and every one of its results must be close to a blur in floats.
"""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness.report import Report, Target, figure, ratio
from harness.runner import Bench, Caches, Failure
from harness.sampling import Case, interleave
from harness.workloads import Unavailable, python_script

COUNT = 100
SIZES = [(1024, 768), (4000, 3000)]
LEAST_DECIBELS = 47  # JPEG's own error leaves about 50, and a sigma of 1.5 would leave 44

# Fills the folder that it is given, and returns the seconds.
Contender = Callable[[Path], float]


def with_kiln(bench: Bench, caches: Caches, photographs: Path, results: Path) -> float:
    command = [bench.kiln, "filter", *sorted(map(str, photographs.iterdir()))]
    command += ["--output-dir", str(results), "--preset", "gaussian:2", "--quality", "95"]
    return bench.run_kiln(command, caches).seconds


def with_opencv(
    bench: Bench, script: list[str], colour: str, photographs: Path, results: Path
) -> float:
    command = [*script, "blur", str(photographs), str(results), colour]
    return bench.run(command, bench.empty_caches()).number("seconds")


def sample(bench: Bench, contender: Contender, check: list[str] | None = None) -> dict[str, float]:
    results = bench.new_folder()
    found = {"seconds": contender(results)}
    if check:
        checked = bench.run([*check, str(results)], bench.empty_caches())
        found["decibels"] = checked.number("decibels")
        if found["decibels"] < LEAST_DECIBELS:
            raise Failure(f"a result has a PSNR of only {found['decibels']:.1f} dB")
    shutil.rmtree(results)
    return found


def measure(bench: Bench, report: Report, script: list[str], width: int, height: int) -> Target:
    label = f"{width:,} × {height:,}"
    photographs = bench.new_folder()
    bench.run(
        [*script, "make", str(photographs), *map(str, (COUNT, width, height))], bench.empty_caches()
    )
    contenders = {
        "Kiln": partial(with_kiln, bench, bench.empty_caches(), photographs),
        "OpenCV": partial(with_opencv, bench, script, "half", photographs),
        "OpenCV, full colour": partial(with_opencv, bench, script, "full", photographs),
    }
    check = [*script, "check", str(photographs)]
    cases, right, decibels = [], [], []
    for name, contender in contenders.items():
        cases.append(Case(f"batch, {label}, {name}", partial(sample, bench, contender)))
        checked = report.attempt(cases[-1].name, partial(sample, bench, contender, check))
        right += cases[-1:] if checked else []
        decibels.append(figure(checked["decibels"] if checked else None))
    interleave(right, report, bench.options.samples)

    seconds = [case.median("seconds") for case in cases]
    megabytes = sum(path.stat().st_size for path in photographs.iterdir()) / COUNT / 1e6
    report.row(label, figure(megabytes), *map(figure, seconds), ", ".join(decibels))
    shutil.rmtree(photographs)
    return Target(f"{label}: Kiln ÷ OpenCV", ratio(seconds[0], seconds[1]), "≤", 1)


def run(bench: Bench, report: Report) -> None:
    try:
        script = python_script(bench, "cv2", "photographs.py")
    except Unavailable as reason:
        report.skip("batch", str(reason))
        return
    columns = ["Kiln, s", "OpenCV, s", "OpenCV at full colour, s", "Least PSNR of each, dB"]
    report.table(f"{COUNT} photographs of", "MB each", *columns)
    report.judge([measure(bench, report, script, *size) for size in SIZES])
