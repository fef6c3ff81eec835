"""A crowd of cold starts, a hit in a very large folder, and the speed of making a key.

A crowd is 16 processes that start at once on the thirty-kernel program, and share an empty driver
cache and, with Kiln, an empty folder. Each checks its result. The time is from the first start to
the last exit. Kiln has its defaults; its finisher is waited for afterwards.

Hits on the one-kernel program take turns between a folder of ten entries and one of 100,000, in
one process, and only the build call is timed. The other entries are hard links, under other keys.
The ratio is the median of the rounds' ratios.

The scan reads a source that includes 48 headers, each a copy of a file of bench/kernels that
includes a common one, through two -I folders. The figure is all their bytes over the median time
to read, lex and hash them.
"""

import hashlib
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.report import Report, Target, figure, ratio
from harness.runner import KERNELS, Bench
from harness.sampling import Case, interleave

CROWD = 16
CROWD_SAMPLES = 2
FEW_ENTRIES, MANY_ENTRIES = 10, 100_000
LINKS_TO_A_FILE = 10_000
HEADERS = 48
ROUNDS = 201


def start_crowd(bench: Bench, command: list[str]) -> dict[str, float]:
    caches = bench.empty_caches()
    try:
        start = time.perf_counter()
        with ThreadPoolExecutor(CROWD) as pool:
            list(pool.map(lambda _: bench.run(command, caches), range(CROWD)))
        return {"seconds": time.perf_counter() - start}
    finally:
        bench.run(["wait-for-finisher"], caches)


def crowd_target(bench: Bench, report: Report) -> Target:
    source = str(KERNELS / "thirty.cl")
    plain = Case(
        "cache, crowd, plain", partial(start_crowd, bench, ["start-plain", "source", source])
    )
    kiln = Case("cache, crowd, Kiln", partial(start_crowd, bench, ["start-kiln", "any", source]))
    interleave([plain, kiln], report, bench.options.samples or CROWD_SAMPLES)
    report.row(f"{CROWD} cold starts, plain OpenCL", figure(plain.median("seconds"), " s"))
    report.row(f"{CROWD} cold starts, Kiln", figure(kiln.median("seconds"), " s"))
    speed_up = ratio(plain.median("seconds"), kiln.median("seconds"))
    return Target(f"{CROWD} cold starts at once: plain ÷ Kiln", speed_up, "≥", 4)


def fill(folder: Path, count: int) -> None:
    (original,) = (folder / "entries").iterdir()
    copy = original
    for number in range(count - 1):
        key = hashlib.blake2b(str(number).encode(), digest_size=32).hexdigest()
        path = original.with_stem(key)
        if number % LINKS_TO_A_FILE == 0:
            copy = path
            shutil.copy(original, copy)
        else:
            path.hardlink_to(copy)


def time_hits(bench: Bench, report: Report) -> float:
    source = str(KERNELS / "one.cl")
    caches = bench.empty_caches()
    bench.run_kiln(["start-kiln", "miss", source], caches)
    small, large = caches.own / "kiln", caches.own / "large"
    shutil.copytree(small, large)
    fill(small, FEW_ENTRIES)
    fill(large, MANY_ENTRIES)
    output = bench.run_kiln(["time-hit", source, str(small), str(large), str(ROUNDS)], caches)
    for name, count in ("small", FEW_ENTRIES), ("large", MANY_ENTRIES):
        report.samples[f"cache, hit, {name}"] = output.numbers(name)
        report.row(f"A hit among {count:,} entries", figure(output.median(name) * 1e3, " ms"))
    return output.ratio("large", "small")


def write_sources(folder: Path) -> None:
    texts = [path.read_text() for path in sorted(KERNELS.rglob("*.cl"))]
    for name in "first", "second":
        (folder / name).mkdir()
    shutil.copy(KERNELS / "varied" / "prelude.h", folder / "first")
    for number in range(HEADERS):
        (folder / "second" / f"part_{number}.h").write_text(
            f'#ifndef PART_{number}\n#define PART_{number}\n#include "prelude.h"\n'
            f"{texts[number % len(texts)]}#endif\n"
        )
    includes = "".join(f'#include "part_{number}.h"\n' for number in range(HEADERS))
    (folder / "main.cl").write_text(includes + "".join(texts))


def time_scan(bench: Bench, report: Report) -> float:
    folder = bench.new_folder()
    write_sources(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*.*"))
    options = f"-I{folder}/first -I{folder}/second"
    command = ["time-scan", str(folder / "main.cl"), options, str(HEADERS), str(ROUNDS)]
    samples = bench.run(command, bench.empty_caches()).numbers("seconds")
    report.samples["cache, scan"] = samples
    seconds = statistics.median(samples)
    report.row(
        f"The key of {size / 1e3:.0f} kB in {HEADERS + 2} files", figure(seconds * 1e3, " ms")
    )
    return size / seconds / 1e6


def run(bench: Bench, report: Report) -> None:
    report.table("Case", "Median")
    crowd = [crowd_target(bench, report)] if bench.device.is_pocl else []
    hits = report.attempt("cache, hit", partial(time_hits, bench, report))
    scan = report.attempt("cache, scan", partial(time_scan, bench, report))
    report.judge(
        [
            *crowd,
            Target(f"A hit among {MANY_ENTRIES:,} entries ÷ among {FEW_ENTRIES}", hits, "≤", 1.1),
            Target("Include scan and key", scan, "≥", 300, " MB/s"),
        ]
    )
