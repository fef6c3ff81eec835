"""Runs a command as a container does: with folders of its own, and nothing running after it."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness.runner import Bench, Failure, Output, run_process

TIME_LIMIT = 600  # seconds; darktable alone compiles for two minutes on PoCL

# These would take a program off its defaults, or give it another driver or a lasting cache.
IGNORED_SETTINGS = ("XDG_", "OCL_ICD_", "OPENCV_", "OPENMM_", "PYOPENCL_", "POCL_DEBUG", "CACHEDB")


@dataclass(frozen=True)
class Outcome:
    output: Output
    cpu_seconds: float  # of every process in the container
    left_behind: list[str]  # in TMPDIR


class Container:
    """Successive containers of one image. All have the same paths, as real ones do."""

    def __init__(self, bench: Bench, vendors: Path) -> None:
        root = bench.new_folder()
        self.kiln_cache = root / "kiln"
        self.driver_cache = root / "driver"
        self.home = root / "home"
        self.program_caches = self.home / ".cache"
        self.work = root / "work"
        self._temporary = root / "tmp"
        self._environment = {
            name: value
            for name, value in bench.environment.items()
            if not name.startswith(IGNORED_SETTINGS)
        } | {
            "OCL_ICD_VENDORS": str(vendors),
            "KILN_DEVICE": "0",  # for the benchmark's own programs
            "KILN_CACHE_DIR": str(self.kiln_cache),
            "POCL_CACHE_DIR": str(self.driver_cache),
            "CUDA_CACHE_PATH": str(self.driver_cache),
            "HOME": str(self.home),
            # hashcat takes no notice of HOME.
            "XDG_CACHE_HOME": str(self.program_caches),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
            "TMPDIR": str(self._temporary),
        }
        unshare = shutil.which("unshare")
        if not unshare:
            raise Failure("unshare is not installed")
        self._start = [unshare, "--pid", "--fork", "--mount-proc", "--kill-child"]
        if os.geteuid() != 0:
            self._start.append("--map-current-user")
        self._start.append(str(bench.programs / "container-init"))

    def run(self, command: list[str], *kept: Path, **settings: str) -> Outcome:
        """Empties every folder but those in `kept`, and runs the command in a new container."""
        for folder in self.kiln_cache, self.driver_cache, self.home, self.work, self._temporary:
            if folder not in kept and folder.exists():
                shutil.rmtree(folder)
            folder.mkdir(mode=0o700, exist_ok=True)
        # OpenCV caches in /var/tmp unless the first exists.
        for variable in "XDG_CACHE_HOME", "XDG_DATA_HOME":
            Path(self._environment[variable]).mkdir(parents=True, exist_ok=True)

        name, environment = Path(command[0]).name, self._environment | settings
        output = run_process(name, [*self._start, *command], environment, self.work, TIME_LIMIT)
        cpu = re.search(r"^container-init: (\S+) s of CPU$", output.messages, re.MULTILINE)
        if not cpu:
            raise Failure("the container reported no CPU time")
        return Outcome(output, float(cpu[1]), sorted(os.listdir(self._temporary)))
