"""Hides the other drivers from programs that each have their own way of choosing a device."""

from pathlib import Path

from harness.runner import Bench, Failure


def installed_drivers(environment: dict[str, str]) -> list[str]:
    folder = Path(environment.get("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    libraries = environment.get("OCL_ICD_FILENAMES", "").split(":")
    libraries += [file.read_text().strip() for file in sorted(folder.glob("*.icd"))]
    return [library for library in libraries if library]


def only_chosen_driver(bench: Bench) -> Path:
    """A folder for OCL_ICD_VENDORS with which the chosen device is the first."""
    for library in installed_drivers(bench.environment):
        folder = bench.new_folder()
        (folder / "only.icd").write_text(f"{library}\n")
        try:
            first = bench.describe(
                OCL_ICD_VENDORS=str(folder), OCL_ICD_FILENAMES="", KILN_DEVICE="0"
            )
        except Failure:
            continue  # a driver without a device
        chosen = bench.device
        if (first.name, first.driver) == (chosen.name, chosen.driver):
            return folder
    raise Failure(f"{bench.device.name} is not the first device of any driver")
