"""The team's store: a remote hit, 32 machines at once, a dead server, and one server's capacity.

A machine is a process with Kiln and driver caches of its own. The server is redis-server on
loopback. Every start checks its result, and times the build call up to the first result.

Hit: thirty kernels and an empty driver's cache, with the entry in the folder or only in the store.
Crowd: machines with empty caches start together and wait for each other. Their counters must show
one miss and otherwise remote hits, and the server one announcement. They share this computer's
cores, so the timeout is raised.
Dead server: a port that accepts and never answers, which is the dearest way to be dead. A new Kiln
folder builds one program and then, in a second process, another. The driver's cache is warm and
nothing is finished, since the noise of a compile would hide the cost.
Capacity: four clients fetch, authenticate and renew the entry of thirty kernels, on a new
connection each time. They share the cores with the server, so the rate is a lower bound.
"""

import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from harness.report import Report, Target, difference, figure
from harness.runner import KERNELS, Bench, Caches, Failure
from harness.sampling import Case, interleave

MACHINES = 32
CLIENTS = 4
PROGRAMS_IN_A_JOB, SECONDS_BETWEEN_JOBS, NETWORK_BYTES_A_SECOND = 20, 60, 10e9 / 8
ONE, THIRTY = str(KERNELS / "one.cl"), str(KERNELS / "thirty.cl")
PATIENT = {"KILN_REMOTE_TIMEOUT": "10"}


def team_at(port: int) -> dict[str, str]:
    return {"KILN_REMOTE": f"redis://127.0.0.1:{port}", "KILN_REMOTE_SECRET": "for the benchmark"}


def ask(port: int, *words: str) -> str:
    command = ["redis-cli", "-h", "127.0.0.1", "-p", str(port), *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=10, check=False).stdout


@contextmanager
def redis_server(bench: Bench) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=bench.new_folder(), stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 10
            while f"process_id:{server.pid}\n" not in ask(port, "INFO", "server"):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise Failure("redis-server does not start")
                time.sleep(0.01)
            yield port
        finally:
            server.kill()


def counter(bench: Bench, caches: Caches, first_word: str) -> int:
    return int(bench.run([bench.kiln, "cache", "stats"], caches).values[first_word][0].split()[-1])


def upload(bench: Bench, port: int) -> Caches:
    caches = bench.empty_caches()
    bench.run_kiln(["start-kiln", "miss", THIRTY], caches, **team_at(port), **PATIENT)
    return caches


def hit(bench: Bench, port: int, maker: Caches | None) -> dict[str, float]:
    caches = bench.empty_driver_cache(maker) if maker else bench.empty_caches()
    output = bench.run(["start-kiln", "hit", THIRTY], caches, **team_at(port))
    if counter(bench, caches, "Remote") != (0 if maker else 1):
        raise Failure("the hit came from the wrong place")
    return {"ms": output.number("first_result") * 1e3}


def compare_hits(bench: Bench, report: Report, port: int, maker: Caches | None) -> Target:
    local = Case("team, local hit", partial(hit, bench, port, maker), most=41)
    remote = Case("team, remote hit", partial(hit, bench, port, None), most=41)
    if maker:
        interleave([local, remote], report, bench.options.samples)
    report.row("Local hit", figure(local.median("ms"), " ms"))
    report.row("Remote hit", figure(remote.median("ms"), " ms"))
    extra = difference(remote.median("ms"), local.median("ms"))
    return Target("Remote hit − local hit", extra, "≤", 5, " ms")


def crowd(bench: Bench, report: Report, port: int) -> float:
    machines = [bench.empty_caches() for _ in range(MACHINES)]
    settings = team_at(port) | PATIENT | {"KILN_REMOTE_WAIT": "60"}
    ask(port, "CONFIG", "RESETSTAT")
    start = time.perf_counter()
    with ThreadPoolExecutor(MACHINES) as pool:
        list(pool.map(lambda own: bench.run(["start-kiln", "any", ONE], own, **settings), machines))
    seconds = time.perf_counter() - start
    for caches in machines:
        bench.run(["wait-for-finisher"], caches, **settings)
    compiles = MACHINES - sum(counter(bench, caches, "Remote") for caches in machines)
    if compiles != sum(counter(bench, caches, "Misses") for caches in machines):
        raise Failure("a machine had neither a miss nor a remote hit")
    if "cmdstat_publish:calls=1," not in ask(port, "INFO", "commandstats"):
        raise Failure("the entry was not uploaded exactly once")
    report.row(f"{MACHINES} machines, until the last has ended", figure(seconds, " s"))
    return compiles


def two_starts(
    bench: Bench, warm: Caches, files: list[str], settings: dict[str, str]
) -> dict[str, float]:
    caches = Caches(own=bench.new_folder(), driver=warm.driver)
    first, second = (
        bench.run(["start-kiln", "miss", path], caches, KILN_FINISH="off", **settings)
        for path in files
    )
    return {
        "first": first.number("first_result") * 1e3,
        "next": second.number("first_result") * 1e3,
    }


def dead_server(bench: Bench, report: Report) -> list[Target]:
    other = bench.new_folder() / "other.cl"
    other.write_text((KERNELS / "one.cl").read_text() + "/* Another key. */\n")
    starts = partial(two_starts, bench, bench.empty_caches(), [ONE, str(other)])
    report.attempt("team, warming the driver's cache", partial(starts, {}))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        alone = Case("team, no store", partial(starts, {}))
        dead = Case("team, dead server", partial(starts, team_at(silent.getsockname()[1])))
        interleave([alone, dead], report, bench.options.samples)
    first, later = (difference(dead.median(name), alone.median(name)) for name in ("first", "next"))
    return [
        Target("A dead server adds, to the first process", first, "≤", 250, " ms"),
        Target("A dead server adds, to the next", later, "≤", 25, " ms"),
    ]


def capacity(bench: Bench, report: Report, port: int, maker: Caches) -> None:
    key = next(maker.own.glob("kiln/entries/*.entry")).stem
    command, settings = ["time-team", key], team_at(port) | PATIENT
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        outputs = list(pool.map(lambda _: bench.run(command, maker, **settings), range(CLIENTS)))
    rate = sum(output.number("hits") for output in outputs) / (time.perf_counter() - start)
    size = outputs[0].number("bytes")
    fleet = min(rate, NETWORK_BYTES_A_SECOND / size) * SECONDS_BETWEEN_JOBS / PROGRAMS_IN_A_JOB
    report.samples["team, capacity"] = {"hits_a_second": rate, "bytes": size, "fleet": fleet}
    report.row(f"Hits a second, of {figure(size / 1024)} KiB each", figure(rate))
    report.row(
        f"Machines served, if each fetches {PROGRAMS_IN_A_JOB} such entries every "
        f"{SECONDS_BETWEEN_JOBS} s and the server has {NETWORK_BYTES_A_SECOND * 8e-9:g} Gbit/s",
        figure(fleet),
    )


def run(bench: Bench, report: Report) -> None:
    report.table("Case", "Measured")
    with redis_server(bench) as port:
        maker = report.attempt("team, upload", partial(upload, bench, port))
        targets = [compare_hits(bench, report, port, maker)]
        compiles = report.attempt("team, crowd", partial(crowd, bench, report, port))
        targets.append(Target(f"Compiles among {MACHINES} machines", compiles, "≤", 1, ""))
        if maker:
            report.attempt("team, capacity", partial(capacity, bench, report, port, maker))
    report.judge(targets + dead_server(bench, report))
