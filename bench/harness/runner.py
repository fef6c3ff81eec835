"""Starts benchmark programs on one device, each with the caches that it is given and no others."""

import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
TIME_LIMIT = 180  # seconds

# These would take Kiln or a driver off its defaults.
IGNORED_SETTINGS = ("KILN_", "CUDA_CACHE_", "POCL_KERNEL_CACHE", "OPENCL_LAYERS")


class Failure(Exception):
    """A case gave no usable figure."""


@dataclass(frozen=True)
class Caches:
    """The folder of the contender's own cache, and that of the driver's."""

    own: Path
    driver: Path


@dataclass(frozen=True)
class Output:
    """What a program reported, as the values that followed each name."""

    values: dict[str, list[str]]
    text: str  # all of its standard output
    messages: str
    seconds: float  # from its start to its exit

    def numbers(self, name: str) -> list[float]:
        if name not in self.values:
            raise Failure(f"the program reported no {name}")
        return [float(value) for value in self.values[name]]

    def number(self, name: str) -> float:
        return self.numbers(name)[0]

    def median(self, name: str) -> float:
        return statistics.median(self.numbers(name))

    def ratio(self, numerator: str, denominator: str) -> float:
        """The median of the rounds' ratios, which cancels drift."""
        pairs = zip(self.numbers(numerator), self.numbers(denominator), strict=True)
        return statistics.median(first / second for first, second in pairs)


@dataclass(frozen=True)
class Device:
    index: str
    name: str
    platform: str
    driver: str

    @property
    def is_nvidia(self) -> bool:
        return "NVIDIA" in self.platform

    @property
    def is_pocl(self) -> bool:
        return "Portable Computing Language" in self.platform

    @property
    def is_intel_cpu(self) -> bool:
        return self.platform == "Intel(R) OpenCL"


@dataclass(frozen=True)
class Options:
    """What the command line chose."""

    build: Path
    selector: str
    samples: int | None
    force: bool
    option_sets: list[str]
    runtime: Path | None
    programs: list[str]
    cases: re.Pattern[str] | None
    skip: re.Pattern[str] | None
    scale: float

    def skips(self, name: str) -> bool:
        return bool(self.skip and self.skip.search(name))

    def chooses(self, case: str) -> bool:
        return bool(not self.cases or self.cases.search(case)) and not self.skips(case)


def runtime_settings(prefix: Path) -> dict[str, str]:
    """What makes the driver in a conda environment the only one."""
    # A program would load the system's releases of these first, which are too old for the driver.
    libraries = [prefix / "lib/libstdc++.so.6", prefix / "lib/libtbb.so.12"]
    return {
        "OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"),
        "LD_PRELOAD": ":".join(str(library) for library in libraries if library.exists()),
    }


class Bench:
    """The programs of a build, the device that they run on, and room for their caches."""

    def __init__(self, options: Options, scratch: Path) -> None:
        self.options = options
        self.programs = options.build.resolve() / "bench"
        self.kiln = str(options.build.resolve() / "bin" / "kiln")
        self._scratch = scratch
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(IGNORED_SETTINGS)
        }
        self.environment["KILN_DEVICE"] = options.selector
        if options.runtime:
            self.environment |= runtime_settings(options.runtime)
        self.device = self.describe()
        self.environment["KILN_DEVICE"] = self.device.index

    def describe(self, **settings: str) -> Device:
        described = self.run(["describe-device"], self.empty_caches(), **settings).values
        return Device(**{name: values[0] for name, values in described.items()})

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def empty_caches(self) -> Caches:
        return Caches(own=self.new_folder(), driver=self.new_folder())

    def empty_driver_cache(self, caches: Caches) -> Caches:
        """What a new container sees when only the contender's own cache was carried over."""
        return Caches(own=caches.own, driver=self.new_folder())

    def environment_with(self, caches: Caches, **settings: str) -> dict[str, str]:
        return self.environment | {
            "HOME": str(caches.own),
            "KILN_CACHE_DIR": str(caches.own / "kiln"),
            "POCL_CACHE_DIR": str(caches.driver),
            "CUDA_CACHE_PATH": str(caches.driver),
            **settings,
        }

    def run(self, command: list[str], caches: Caches, **settings: str) -> Output:
        """Runs a program, by default of the build's bench folder, with `settings` added."""
        return run_process(
            Path(command[0]).name,
            [str(self.programs / command[0]), *command[1:]],
            self.environment_with(caches, **settings),
            self._scratch,
        )

    def run_kiln(self, command: list[str], caches: Caches, **settings: str) -> Output:
        """Runs a program that uses Kiln, then waits, untimed, for any finisher that it left."""
        try:
            return self.run(command, caches, **settings)
        finally:
            self.run(["wait-for-finisher"], caches, **settings)


def run_process(
    name: str,
    command: list[str],
    environment: dict[str, str],
    folder: Path,
    limit: float = TIME_LIMIT,
) -> Output:
    start = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        )
    except OSError as error:
        raise Failure(f"{error}; is the build configured with -DKILN_BENCHMARKS=ON?") from error
    # With a timeout, communicate() would poll for the exit and add up to 50 ms to the time.
    watchdog = threading.Timer(limit, process.kill)
    watchdog.start()
    try:
        results, messages = process.communicate()
        seconds = time.perf_counter() - start
    finally:
        watchdog.cancel()
    if seconds >= limit:
        raise Failure(f"{name} did not end within {limit} s")
    if process.returncode != 0:
        raise Failure(f"{name} ended with status {process.returncode}: {messages.strip()}")

    values: dict[str, list[str]] = {}
    for line in results.splitlines():
        key, _, value = line.partition(" ")
        values.setdefault(key, []).append(value)
    return Output(values, results, messages, seconds)
