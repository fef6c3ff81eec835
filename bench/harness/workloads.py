"""The real programs of the `programs` suite: how to run each, and what its result is."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from harness.runner import Bench, Failure, Output

SCRIPTS = Path(__file__).resolve().parent.parent / "workloads"


class Unavailable(Exception):
    """A program is not installed, or does not run on the driver even without Kiln."""


def printed(output: Output, _folder: Path) -> str:
    return output.text


@dataclass(frozen=True)
class Workload:
    command: list[str]
    settings: dict[str, str] = field(default_factory=dict)
    # What must be the same in every run, from the output and the working folder.
    result: Callable[[Output, Path], str] = printed
    # The folder under XDG_CACHE_HOME, for a program that may put its cache somewhere else.
    own_cache: str | None = None


def find(bench: Bench, name: str) -> str:
    """Looks first where scripts/bench-programs installs."""
    folders = [str(bench.options.build.resolve() / "programs/bin"), *os.get_exec_path()]
    path = shutil.which(name, path=os.pathsep.join(folders))
    if not path:
        raise Unavailable(f"{name} is not installed")
    return path


def python_script(bench: Bench, module: str, script: str) -> list[str]:
    python = find(bench, "python3")
    # Importing also brings the module's files into memory before the first timed run.
    if subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode:
        raise Unavailable(f"{python} cannot import {module}")
    return [python, str(SCRIPTS / script)]


def tinygrad(bench: Bench) -> Workload:
    return Workload(python_script(bench, "tinygrad", "with_tinygrad.py"), {"DEV": "CL"})


def pyopencl(bench: Bench) -> Workload:
    return Workload(python_script(bench, "pyopencl", "with_pyopencl.py"))


def opencv(bench: Bench) -> Workload:
    command = python_script(bench, "cv2", "with_opencv.py")
    return Workload(command, {"OPENCV_OPENCL_DEVICE": ":ALL:0"}, own_cache="opencv")


def openmm(bench: Bench) -> Workload:
    return Workload(python_script(bench, "openmm", "with_openmm.py"))


def hashcat(bench: Bench) -> Workload:
    """Finds four letters from their MD5. It exits with 1 if it does not."""
    command = [find(bench, "hashcat"), "--quiet", "--force", "--potfile-disable"]
    command += ["--backend-ignore-cuda", "--backend-ignore-hip", "--opencl-device-types=1,2"]
    # With hashcat's own choice of width, Intel's CPU runtime compiles for over three minutes.
    command += ["--backend-vector-width=1"]
    command += ["--hash-type=0", "--attack-mode=3", hashlib.md5(b"kiln").hexdigest(), "?l?l?l?l"]
    return Workload(command, own_cache="hashcat/kernels")


def clblast(bench: Bench) -> Workload:
    program = bench.programs / "sgemm"
    if not program.exists():
        raise Unavailable("CLBlast was not found when the build was configured")
    return Workload([str(program)], result=lambda output, _: str(output.number("trace")))


def exported_picture(output: Output, folder: Path) -> str:
    # darktable does without OpenCL if it must, and still succeeds.
    if "processed `output color profile' on GPU" not in output.text:
        raise Failure("darktable did not use the OpenCL device")
    return hashlib.sha256((folder / "out.pfm").read_bytes()).hexdigest()


def darktable(bench: Bench) -> Workload:
    """Exports a picture at half its size. It builds all its programs, whatever it needs."""
    picture = bench.new_folder() / "in.ppm"
    pixels = hashlib.shake_128(b"picture").digest(1024 * 768 * 3)
    picture.write_bytes(b"P6\n1024 768\n255\n" + pixels)
    command = [find(bench, "darktable-cli"), str(picture), "out.pfm", "--width", "512"]
    command += ["--core", "-d", "opencl", "-d", "perf", "--conf", "opencl=TRUE"]
    # These are the defaults for a device, except that a CPU is not turned off.
    device = re.sub("[^a-z0-9]", "", bench.device.name.lower())
    command += ["--conf", f"cldevice_v4_{device}=0 250 0 16 16 128 0 0 0.000000 0.000"]
    return Workload(command, result=exported_picture)


def ffmpeg(bench: Bench) -> Workload:
    """Sharpens and turns 25 small frames."""
    filters = (
        "testsrc=s=320x240:r=25:d=1,format=yuv420p,hwupload,"
        "unsharp_opencl,transpose_opencl,hwdownload,format=yuv420p"
    )
    command = [find(bench, "ffmpeg"), "-nostdin", "-v", "error", "-init_hw_device", "opencl=cl:0.0"]
    command += ["-filter_hw_device", "cl", "-filter_complex", filters, "-f", "md5", "-"]
    return Workload(command)


WORKLOADS: dict[str, Callable[[Bench], Workload]] = {
    make.__name__: make
    for make in (tinygrad, pyopencl, opencv, hashcat, openmm, clblast, darktable, ffmpeg)
}
