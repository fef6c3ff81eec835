"""Measures Kiln against its targets, and prints the results as Markdown.

Configure the build with -DKILN_BENCHMARKS=ON first. The exit status is 1 if a case fails or a
target is missed. Each suite's method is at the top of its file in bench/harness.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from harness import (
    batch,
    cache,
    calls,
    cold,
    filtering,
    gl,
    layer,
    linking,
    machine_code,
    matrices,
    memory,
    parallel,
    primitives,
    programs,
    solve,
    startup,
    team,
    transfers,
)
from harness.report import Report
from harness.runner import Bench, Failure, Options
from harness.workloads import WORKLOADS

SUITES = {
    "startup": startup,
    "cold": cold,
    "linking": linking,
    "parallel": parallel,
    "cache": cache,
    "calls": calls,
    "memory": memory,
    "machine-code": machine_code,
    "transfers": transfers,
    "layer": layer,
    "programs": programs,
    "team": team,
    "matrices": matrices,
    "solve": solve,
    "primitives": primitives,
    "filter": filtering,
    "batch": batch,
    "gl": gl,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def fraction(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError("must be above 0 and at most 1")
    return float(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def runtime_prefix(text: str) -> Path:
    if not Path(text, "etc/OpenCL/vendors").is_dir():
        raise argparse.ArgumentTypeError(f"{text} has no etc/OpenCL/vendors")
    return Path(text).resolve()


def program_names(text: str) -> list[str]:
    names = text.lower().split(",")
    for name in names:
        if name not in WORKLOADS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(WORKLOADS)}")
    return names


def parse_arguments() -> argparse.Namespace:
    summaries = [
        f"  {name:14}{str(suite.__doc__).splitlines()[0]}" for name, suite in SUITES.items()
    ]
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog="\n".join(["suites:", *summaries, f"  {'all':14}Each of the above."]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="+", choices=[*SUITES, "all"], metavar="SUITE", help="see below")
    add("--device", default="any", metavar="SELECTOR", help="default: the best one")
    add("--samples", type=positive, metavar="N", help="of each case; default: by its cost")
    build = Path(__file__).resolve().parents[2] / "build"
    add("--build", type=Path, default=build, metavar="DIR", help="default: build")
    add("--json", type=Path, metavar="FILE", help="save every sample, target and failure")
    add("--force", action="store_true", help="run machine-code on any driver")
    add(
        "--option-set",
        action="append",
        default=[],
        metavar="TEXT",
        help="build options for machine-code, in place of its list, as in --option-set=-w; "
        "may be repeated",
    )
    add(
        "--runtime",
        type=runtime_prefix,
        metavar="DIR",
        help="use the driver in this conda environment, such as pocl or intel-opencl-rt",
    )
    add(
        "--programs",
        type=program_names,
        default=[],
        metavar="NAME,...",
        help=f"for programs, only these of {', '.join(WORKLOADS)}",
    )
    add = parser.add_argument_group("for matrices, solve and filter").add_argument
    add("--cases", type=pattern, metavar="REGEX", help="only cases whose names have a match")
    add("--skip", type=pattern, metavar="REGEX", help="no cases or peers whose names have one")
    add(
        "--scale", type=fraction, default=1, metavar="FRACTION", help="of the matrices, for a trial"
    )
    return parser.parse_args()


def save(path: Path, bench: Bench, report: Report) -> None:
    document = {
        "device": asdict(bench.device),
        "targets": [asdict(target) | {"verdict": target.verdict} for target in report.targets],
        "failures": report.failures,
        "skipped": report.skipped,
        "samples": report.samples,
    }
    path.write_text(json.dumps(document, indent=1) + "\n")


def run_suites(names: list[str], bench: Bench, json_path: Path | None) -> bool:
    report = Report()
    device = bench.device
    print(f"# {device.name} ({device.platform}, driver {device.driver})")
    for name in names:
        start = time.perf_counter()
        report.paragraph(f"## {name}")
        SUITES[name].run(bench, report)
        report.paragraph(f"The suite took {time.perf_counter() - start:.0f} s.")
        # After each suite, so that a run that is cut short keeps what it has.
        if json_path:
            save(json_path, bench, report)
    if (bench.options.cases or bench.options.skip) and not (report.samples or report.failures):
        raise Failure("--cases and --skip leave no case to run")
    return report.passed


def main() -> int:
    arguments = parse_arguments()
    options = Options(
        build=arguments.build,
        selector=arguments.device,
        samples=arguments.samples,
        force=arguments.force,
        option_sets=arguments.option_set,
        runtime=arguments.runtime,
        programs=arguments.programs,
        cases=arguments.cases,
        skip=arguments.skip,
        scale=arguments.scale,
    )
    names = list(SUITES) if "all" in arguments.suites else arguments.suites
    with tempfile.TemporaryDirectory(prefix="kiln-bench-", ignore_cleanup_errors=True) as scratch:
        try:
            return 0 if run_suites(names, Bench(options, Path(scratch)), arguments.json) else 1
        except (Failure, OSError) as error:
            print(f"bench/run: {error}", file=sys.stderr)
            return 1
