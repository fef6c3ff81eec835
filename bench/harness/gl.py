"""A 1080p frame on the copy path to OpenGL, beside a plain mapped copy.

A frame is 1920×1080 of RGBA8 that a light kernel writes, as a texture or as a buffer. Kiln's is an
acquire, a launch and a release, with sharing off. The plain one launches the same kernel, maps an
OpenGL buffer, reads into it, unmaps it, and for the texture calls glTexSubImage2D. Both end with
glFinish. They take turns in one process, and the ratio is the median of the rounds' ratios. Every
pixel is read back from OpenGL and checked in three untimed rounds first, and after the last.
"""

from functools import partial

from harness.report import Report, Target, figure
from harness.runner import KERNELS, Bench

ROUNDS = 61
SIDES = ("plain", "kiln")


def run(bench: Bench, report: Report) -> None:
    report.table("A frame, as a", "Plain, ms", "Kiln, ms", "OpenGL")
    caches, targets = bench.empty_caches(), []
    for kind in "texture", "buffer":
        command = ["time-gl", str(KERNELS / "frame.cl"), kind, str(bench.options.samples or ROUNDS)]
        # A finisher would compile beside the timed frames.
        start = partial(bench.run, command, caches, KILN_FINISH="off")
        cost = None
        if output := report.attempt(f"gl, {kind}", start):
            report.samples[f"gl, {kind}"] = {side: output.numbers(side) for side in SIDES}
            times = [figure(output.median(side) * 1e3) for side in SIDES]
            report.row(kind, *times, output.values["renderer"][0])
            cost = output.ratio("kiln", "plain")
        targets.append(Target(f"A {kind}: Kiln ÷ plain", cost, "≤", 1.2))
    report.judge(targets)
