"""Counts the kernels that a driver compiles in a container, by the driver's own evidence.

PoCL logs each work-group function that it builds. NVIDIA's driver writes a file to its cache for
each compile, be it of source or of PTX. The files that it also writes for a program that only opens
a context are not counted. Other drivers give no such sign.
"""

import re
from pathlib import Path

from harness.container import Container
from harness.runner import KERNELS, Bench, Failure


def can_count(bench: Bench) -> bool:
    return bench.device.is_pocl or bench.device.is_nvidia


def cached_files(container: Container) -> set[Path]:
    return {file for file in container.driver_cache.rglob("*") if file.is_file()}


def count(
    bench: Bench, container: Container, command: list[str], *kept: Path, **settings: str
) -> int:
    """Runs the command, on an empty driver cache. Logging makes its time worthless."""
    if bench.device.is_pocl:
        outcome = container.run(command, *kept, **settings, POCL_DEBUG="general")
        return len(re.findall(r"Built a \w+ WG function", outcome.output.messages))
    container.run(command, *kept, **settings)
    files = cached_files(container)
    container.run([str(bench.programs / "describe-device")])
    return len(files - cached_files(container))


def check_counting(bench: Bench, container: Container) -> None:
    """Makes sure that a count of nothing means something, with a program that has to compile."""
    command = [str(bench.programs / "launch-plain"), str(KERNELS / "light.cl")]
    if count(bench, container, command) == 0:
        raise Failure("this release of the driver does not show its compiles")
