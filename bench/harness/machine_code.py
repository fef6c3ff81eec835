"""Whether a hit on NVIDIA's machine code gives the same bits as a build from source.

For each set of build options, three processes go through the kernels of kernels/varied, on inputs
that are drawn anew for each run of the suite. The first builds from source with plain OpenCL, and
gives each kernel's fingerprint: a digest of its output, what it printed, its work-group limit, and
its sizes of local and private memory. The second fills Kiln's cache and finishes the entries. The
third has an empty driver cache, must get a hit for every file, and gives the fingerprints again.

Kiln's log tells which form each hit loaded, because equal results from PTX would prove nothing. The
last column counts the kernels whose output the options change in a build from source, which shows
that the comparison can fail.
"""

import random
from dataclasses import dataclass
from functools import partial

from harness.report import FAILED, Report, Target
from harness.runner import KERNELS, Bench, Output

PRELUDE = str(KERNELS / "varied" / "prelude.h")
FILES = sorted(str(path) for path in (KERNELS / "varied").glob("*.cl"))

CONTROL = "-cl-fast-relaxed-math"
NVIDIA_ONLY = ["-cl-nv-maxrregcount=32", "-cl-std=CL2.0"]  # PoCL 3.1 has no OpenCL C 2.0
OPTION_SETS = [
    CONTROL,
    "-cl-mad-enable",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-w",
    "-DSCALE=3.7f -D SHIFTED",
    "-cl-opt-disable -DUNOPTIMISED",
    "-cl-nv-maxrregcount=32",
]

Fingerprints = dict[str, dict[str, list[str]]]  # by kernel, then by field


@dataclass(frozen=True)
class Comparison:
    source: Fingerprints
    hit: Fingerprints
    machine_code_files: int

    def differences(self) -> dict[str, str]:
        """What differs, for each kernel that does."""
        found = {}
        for kernel in sorted(self.source.keys() | self.hit.keys()):
            source, hit = self.source.get(kernel, {}), self.hit.get(kernel, {})
            if source != hit:
                found[kernel] = "; ".join(
                    describe_change(field, source.get(field), hit.get(field))
                    for field in sorted(source.keys() | hit.keys())
                    if source.get(field) != hit.get(field)
                )
        return found

    def outputs_changed_from(self, other: "Comparison") -> int:
        return sum(
            fields.get("output") != other.source[kernel].get("output")
            for kernel, fields in self.source.items()
            if kernel in other.source
        )


def describe_change(field: str, source: list[str] | None, hit: list[str] | None) -> str:
    if field == "output":
        return field
    return f"{field} {' '.join(source or ['none'])} → {' '.join(hit or ['none'])}"


def read_fingerprints(output: Output, case: str, report: Report) -> Fingerprints:
    """Also reports what gave no evidence, since two equal failures must not pass as a match."""
    kernels: Fingerprints = {}
    for name, values in output.values.items():
        kernel, dot, field = name.partition(".")
        if dot:
            kernels.setdefault(kernel, {})[field] = values
    if "unbuilt" in output.values:
        report.fail(case, f"cannot build {' '.join(output.values['unbuilt'])}\n{output.messages}")
    for kernel, fields in kernels.items():
        if "error" in fields:
            report.fail(f"{case}, {kernel}", fields["error"][0])
        elif kernel.startswith("print_") and "printed" not in fields:
            report.fail(f"{case}, {kernel}", "it printed nothing")
    return kernels


def label(options: str) -> str:
    return f"`{options}`" if options else "none"


def compare(bench: Bench, report: Report, seed: int, options: str) -> Comparison:
    arguments = [str(seed), options, PRELUDE, *FILES]
    source = bench.run(["fingerprint-plain", *arguments], bench.empty_caches())
    caches = bench.empty_caches()
    bench.run(["fingerprint-kiln", "fill", *arguments], caches)
    hit = bench.run(
        ["fingerprint-kiln", "hit", *arguments], bench.empty_driver_cache(caches), KILN_LOG="info"
    )
    case = f"machine-code, {label(options)}"
    return Comparison(
        read_fingerprints(source, f"{case}, source", report),
        read_fingerprints(hit, f"{case}, hit", report),
        hit.messages.count("loaded machine code"),
    )


def cells(result: Comparison | None, plain: Comparison | None, other_form: str) -> list[str]:
    if result is None:
        return [FAILED] * 4
    forms = {0: other_form, len(FILES): "machine code"}
    count = result.machine_code_files
    return [
        forms.get(count, f"machine code for {count} of {len(FILES)} files"),
        str(len(result.source)),
        str(len(result.differences())),
        str(result.outputs_changed_from(plain)) if plain else FAILED,
    ]


def list_differences(results: dict[str, Comparison], report: Report) -> None:
    """One line a kernel, since the same difference tends to repeat under every set of options."""
    option_sets: dict[tuple[str, str], list[str]] = {}
    for options, result in results.items():
        for difference in result.differences().items():
            option_sets.setdefault(difference, []).append(label(options))
    lines = [
        f"- {kernel} ({what}): {'all' if len(labels) == len(results) else ', '.join(labels)}"
        for (kernel, what), labels in option_sets.items()
    ]
    if lines:
        report.paragraph("\n".join(["Kernels that differ, and under which options:", "", *lines]))


def targets(bench: Bench, results: dict[str, Comparison]) -> list[Target]:
    fewest = min(len(result.source) for result in results.values())
    differing = sum(len(result.differences()) for result in results.values())
    found = [
        Target("Kernels under each set of options", fewest, "≥", 100, ""),
        Target("Kernels that differ after a hit", differing, "≤", 0, ""),
    ]
    if bench.device.is_nvidia:
        others = sum(result.machine_code_files != len(FILES) for result in results.values())
        found.append(Target("Sets of options that did not load machine code", others, "≤", 0, ""))
    if "" in results and CONTROL in results:
        changed = results[CONTROL].outputs_changed_from(results[""])
        found.append(Target(f"Control: outputs that {label(CONTROL)} changes", changed, "≥", 1, ""))
    return found


def run(bench: Bench, report: Report) -> None:
    is_nvidia = bench.device.is_nvidia
    if not is_nvidia and not bench.options.force:
        report.paragraph("This suite does not apply: it is about NVIDIA's driver. See --force.")
        return
    usual = [options for options in OPTION_SETS if is_nvidia or options not in NVIDIA_ONLY]
    option_sets = list(dict.fromkeys(["", *(bench.options.option_sets or usual)]))
    seed = random.getrandbits(31)
    jobs = {
        f"machine-code, {label(options)}": partial(compare, bench, report, seed, options)
        for options in option_sets
    }
    report.table("Options", "Loaded", "Kernels", "Differ after a hit", "Changed by the options")
    results = {}
    for options, result in zip(option_sets, report.attempt_all(jobs), strict=True):
        if result:
            results[options] = result
        report.row(
            label(options), *cells(result, results.get(""), "PTX" if is_nvidia else "binary")
        )
    report.samples["machine-code"] = {
        "seed": seed,
        "differences": {options: result.differences() for options, result in results.items()},
    }
    list_differences(results, report)
    if results:
        report.judge(targets(bench, results))
