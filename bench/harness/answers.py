"""The time to the answer, for the suite `solve`: of `auto`, of each fixed choice, and of PyAMG.

A time runs from kiln_solver_create to the end of kiln_solve, in f64 and to a tolerance of 1e-8. The
matrix and b are on the device, the kernels are warm from an untimed solve, and the scratch pool is
empty. A figure is the median of the solves that fit into a short time, which is a single one for a
slow choice. With --samples, a problem's choices take so many turns. PyAMG's time is that of its
smoothed aggregation with default settings, as CG's preconditioner, and includes its set-up.

b is either "cosine", which is Ax for x[i] = 2 + cos i, or all ones. The host recomputes each
residual, and for the first b the error. A choice that says that it did not converge has no time,
which is a failure only for `auto`. Memory is the peak size of all buffers, the pool's included,
over that of the matrix, b and x.

The cases are named PROBLEM,SIDE,B,CHOICE.
"""

from dataclasses import dataclass, replace

from harness.cases import Figures, run_cases
from harness.contest import Contest
from harness.report import Report, Target, figure, ratio

GPU_MILLISECONDS, CPU_MILLISECONDS = 100, 1000  # after which a case takes no further sample
RIGHT_HAND_SIDES = ("cosine", "ones")
LARGEST_RESIDUAL, LARGEST_ERROR = 2e-8, 1e-2  # the host's rounding adds to the first

CG = ("cg-amg", "cg-diagonal")
BICGSTAB = ("bicgstab-amg", "bicgstab-diagonal")
GMRES = ("gmres-amg", "gmres-diagonal")


@dataclass(frozen=True)
class Problem:
    name: str
    side: int
    dimensions: int
    fixed_choices: tuple[str, ...]
    most_iterations: int | None = None  # of CG with AMG
    speed_up: float | None = None  # the least that it has over CG with the diagonal
    with_pyamg: bool = False

    def case(self, b: str, choice: str) -> str:
        return f"{self.name},{self.side},{b},{choice}"

    def label(self, b: str) -> str:
        return f"{self.name} {self.side:,}{('', '²', '³')[self.dimensions - 1]}, {b}"


def problems(on_gpu: bool) -> list[Problem]:
    large = [
        Problem("poisson-2d", 4096, 2, CG, 30, speed_up=8),
        Problem("poisson-3d", 256, 3, CG, 30, speed_up=1.5),
    ]
    return (large if on_gpu else []) + [
        Problem("poisson-2d", 100, 2, (*CG, "direct"), 30),
        Problem("poisson-2d", 1000, 2, CG, 30, with_pyamg=not on_gpu),
        Problem("poisson-3d", 100, 3, CG, 30),
        # Checkerboards of 1 and 1,000, whose fields are 37 and 13 cells wide.
        Problem("jumps-2d", 1000 if on_gpu else 500, 2, CG, 45),
        Problem("jumps-3d", 150 if on_gpu else 64, 3, CG, 45),
        # A thousand times the diffusion along one axis.
        Problem("anisotropic", 1000 if on_gpu else 500, 2, CG),
        # A cube of trilinear hexahedra with one face clamped, and a Poisson's ratio of 0.3.
        Problem("elasticity", 64 if on_gpu else 24, 3, CG),
        # A circling flow by upwind differences, with cell Péclet numbers up to 2.
        Problem("convection-2d", 250, 2, (*BICGSTAB, *GMRES, "direct")),
        Problem("convection-3d", 100 if on_gpu else 50, 3, (*BICGSTAB, *GMRES)),
        # Implicit Euler for heat, where the diagonal is twice the rest of its row.
        Problem("time-step", 200 if on_gpu else 100, 3, CG),
        # Random, so that no iteration works.
        Problem("dense", 300, 1, ("direct",)),
    ]


def converged(found: Figures) -> bool:
    return "seconds" in found.words and found.words.get("outcome", ["converged"])[0] == "converged"


def checked(report: Report, case: str, turns: list[Figures]) -> Figures:
    """All turns as one, with no figures if any has failed or has a wrong answer."""
    if not all(turn.words for turn in turns):
        return Figures()
    for turn in filter(converged, turns):
        residual, error = turn.median("residual") or 0, turn.median("error") or 0
        if not (residual <= LARGEST_RESIDUAL and error <= LARGEST_ERROR):
            report.fail(case, f"the residual is {residual}, and the error {error}")
            return Figures()
    return Figures(turns[0].words | {"seconds": [s for t in turns for s in t.words["seconds"]]})


def of_answer(found: Figures, name: str) -> float | None:
    return found.median(name) if converged(found) else None


def show(report: Report, label: str, choice: str, found: Figures) -> None:
    outcome, method = found.words.get("outcome", ["", ""])
    milliseconds = figure(ratio(found.median("seconds"), 1e-3))
    report.row(
        label,
        f"auto ({method.removesuffix('-none')})" if choice == "auto" and method else choice,
        milliseconds if converged(found) or not outcome else f"{outcome} after {milliseconds}",
        *(found.words.get(name, [""])[0] for name in ("iterations", "residual", "error", "memory")),
    )


def targets(problem: Problem, b: str, found: dict[str, Figures]) -> list[Target]:
    """Those whose cases were chosen."""
    label, result = problem.label(b), []
    seconds = {choice: of_answer(figures, "seconds") for choice, figures in found.items()}
    if problem.most_iterations and "cg-amg" in found:
        iterations = of_answer(found["cg-amg"], "iterations")
        name = f"{label}: cg-amg's iterations"
        result.append(Target(name, iterations, "≤", problem.most_iterations, ""))
    for other, least in ("cg-diagonal", problem.speed_up), ("pyamg", 1):
        if least and other in found and "cg-amg" in found:
            gain = ratio(seconds[other], seconds["cg-amg"])
            result.append(Target(f"{label}: {other} ÷ cg-amg", gain, "≥", least))
    fixed = {name: time for name in problem.fixed_choices if (time := seconds.get(name))}
    if "auto" in found and fixed:
        best = min(fixed, key=fixed.__getitem__)
        slowdown = ratio(seconds["auto"], fixed[best])
        result.append(Target(f"{label}: auto ÷ the best, {best}", slowdown, "≤", 1.3))
    peaks = [of_answer(found[name], "memory") for name in ("auto", "cg-amg") if name in found]
    if peaks:
        peak = max(filter(None, peaks)) if all(peaks) else None
        result.append(Target(f"{label}: peak memory ÷ data", peak, "≤", 4))
    return result


def plan(contest: Contest) -> list[tuple[Problem, str, list[str]]]:
    """Each problem and b, with its choices."""
    options, chosen = contest.bench.options, []
    for full in problems(contest.bench.device.is_nvidia):
        side = max(2, round(full.side * options.scale ** (1 / full.dimensions)))
        problem = replace(full, side=side)
        choices = ["auto", *problem.fixed_choices, *(["pyamg"] if problem.with_pyamg else [])]
        for b in RIGHT_HAND_SIDES:
            if names := [choice for choice in choices if options.chooses(full.case(b, choice))]:
                chosen.append((problem, b, names))
    return chosen


def run(contest: Contest) -> None:
    report, on_gpu, groups = contest.report, contest.bench.device.is_nvidia, plan(contest)
    if not groups:
        return
    turns = contest.bench.options.samples or 1
    cases = [problem.case(b, name) for problem, b, names in groups for name in names * turns]
    command = ["time-answers", str(GPU_MILLISECONDS if on_gpu else CPU_MILLISECONDS)]
    results = run_cases(contest, command, cases, [] if on_gpu else ["scipy"])
    report.table("Problem, b", "Choice", "ms", "Iterations", "Residual", "Error", "Memory ÷ data")
    judged = []
    for problem, b, names in groups:
        earlier = [[next(results) for _ in names] for _ in range(turns - 1)]
        found = {}
        for place, name in enumerate(names):
            all_turns = [turn[place] for turn in earlier] + [next(results)]
            found[name] = checked(report, problem.case(b, name), all_turns)
            show(report, problem.label(b), name, found[name])
        judged += targets(problem, b, found)
    next(results, None)  # lets the process end
    report.judge(judged)
