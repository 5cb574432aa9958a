"""Our tour solvers on mazes and TSPLIB, through the harness and beside their peers."""

import csv
import subprocess
import sys
from statistics import median
from time import perf_counter

import fast_tsp
import numpy as np
import pytest

from benchmarks.subtour_loop import shortest_length
from botbench import load_problem
from botbench.adapters.tasks import level_task
from botbench.core.rules import THINKING_SECONDS
from botbench.core.tour import TourProblem
from botbench.families.generated import family_level
from botbench.planning.budget import SolverWorker

SEEDS = range(8300, 8310)
MANY_SEEDS = range(424_200, 424_230)


def maze(family, size, seed=SEEDS[0]):
    return level_task(family_level(family, size, seed)).problem


def solve_all(solver, problems, budget=THINKING_SECONDS):
    with SolverWorker(solver) as worker:
        worker.warm_up("tour")
        return [worker.solve(problem, budget) for problem in problems]


def once(benchmark, *arguments):
    return benchmark.pedantic(solve_all, arguments, rounds=1)


def seconds_to_prove(result):
    return result.seconds if result.status == "optimal" else float("inf")


def test_held_karp(benchmark, figure):
    problems = [maze("maze", size) for size in (20, 24, 40)]
    small, large, beyond = once(benchmark, "held-karp", problems)
    figure("held-karp, 20 medkits", seconds_to_prove(small), "s", at_most=0.1)
    figure("held-karp, 24 medkits", seconds_to_prove(large), "s", at_most=2)
    assert beyond.status == "unsupported"
    figure("held-karp, time to refuse 40 medkits", beyond.seconds, "s", at_most=0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(
    ("kind", "scale"), [("whole", "round(3) * 1000 // 1"), ("float", "copy()")]
)
def test_held_karp_memory(figure, kind, scale):
    script = (
        "import numpy\n"
        "from botbench.core.tour import TourProblem\n"
        "from botbench.planning.protocol import Deadline\n"
        "from botbench.planning.solvers.tour_solvers import HeldKarp\n"
        f"problem = TourProblem(numpy.random.default_rng(0).random((24, 24)).{scale})\n"
        "assert HeldKarp().solve(problem, Deadline(), 0).status == 'optimal'\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    megabytes = int(subprocess.check_output([sys.executable, "-c", script])) * 1024 / 1e6
    figure(f"held-karp, peak memory at 24 cities, {kind} distances", megabytes, "MB", at_most=1000)


@pytest.mark.parametrize(
    ("family", "size"),
    [("maze", 300), ("maze", 500), ("maze-directed", 100), ("maze-directed", 200)],
)
def test_branch_cut_proofs(benchmark, figure, family, size):
    """The larger size of each family is a stretch goal. Ten seeds say too little about it."""
    results = once(benchmark, "branch-cut", [maze(family, size, seed) for seed in MANY_SEEDS])
    name = f"branch-cut, {family} {size}"
    proved = sum(result.status == "optimal" for result in results)
    figure(f"{name}: proved", proved, "of 30", at_least=27)
    figure(f"{name}: median time", median(result.seconds for result in results), "s")
    gap = max(result.cost / result.bound - 1 for result in results)
    figure(f"{name}: widest gap to the bound", 100 * gap, "%")


def test_branch_cut_beside_the_subtour_loop(benchmark, figure):
    problems = [maze("maze", 100, seed) for seed in SEEDS]
    results, peer_seconds = once(benchmark, "branch-cut", problems), []
    for problem, result in zip(problems, results, strict=True):
        began = perf_counter()
        assert shortest_length(problem.distances) == result.cost
        peer_seconds.append(perf_counter() - began)
    ours = median(map(seconds_to_prove, results))
    figure("branch-cut, maze 100: median time", ours, "s")
    figure("subtour loop on HiGHS, maze 100: median time", median(peer_seconds), "s")
    figure("branch-cut, maze 100: times faster", median(peer_seconds) / ours, "x", at_least=10)


def test_auto_beside_fast_tsp(benchmark, figure):
    problems = [maze("maze", 2000, seed) for seed in SEEDS[:3]]
    results, excesses = once(benchmark, "auto", problems), []
    for problem, result in zip(problems, results, strict=True):
        whole = problem.distances.astype(np.int64)
        tour = fast_tsp.find_tour(whole // np.gcd.reduce(whole, axis=None), THINKING_SECONDS)
        excesses.append(result.cost / problem.length(tour) - 1)
    figure("auto, maze 2,000: worst excess over fast-tsp", 100 * max(excesses), "%", at_most=0.3)
    gap = max(result.cost / result.bound - 1 for result in results)
    figure("auto, maze 2,000: widest gap to the bound", 100 * gap, "%")


def test_auto_beside_ortools_routing(benchmark, figure):
    problems = [maze("maze-directed", 2000, seed) for seed in SEEDS[:3]]
    results, peers = once(benchmark, "auto", problems), solve_all("ortools-routing", problems)
    assert all(peer.solved for peer in peers)
    saved = min(1 - ours.cost / peer.cost for ours, peer in zip(results, peers, strict=True))
    name = "auto, maze-directed 2,000"
    figure(f"{name}: least saving on ortools-routing", 100 * saved, "%", at_least=15)
    gap = max(result.cost / result.bound - 1 for result in results)
    figure(f"{name}: widest gap to the bound", 100 * gap, "%")


def test_auto_at_the_limit(benchmark, figure):
    problem = maze("maze", 5000)
    (result,) = once(benchmark, "auto", [problem])
    figure("auto, maze 5,000: gap to the bound", 100 * (result.cost / result.bound - 1), "%")
    (hurried,) = solve_all("auto", [TourProblem(problem.distances[:2000, :2000])], 0.1)
    figure("auto, 2,000 medkits in 0.1 s: tours given", hurried.solved, "of 1", at_least=1)


def test_tsplib(benchmark, figure, data):
    with (data / "tsplib" / "optima.csv").open() as table:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(table)}
    problems = [load_problem(next((data / "tsplib").glob(f"{name}.*"))) for name in optima]
    results = once(benchmark, "auto", problems)
    small = []
    for (name, best), problem, result in zip(optima.items(), problems, results, strict=True):
        assert result.bound <= best <= result.cost
        if len(problem.distances) <= 300:
            small.append((result.cost == best, seconds_to_prove(result)))
        else:
            figure(f"auto, {name}: above the optimum", 100 * (result.cost / best - 1), "%")
    hits, seconds = zip(*small, strict=True)
    figure(
        "auto, TSPLIB up to 300 cities: optima", sum(hits), f"of {len(hits)}", at_least=len(hits)
    )
    figure("auto, TSPLIB up to 300 cities: slowest proof", max(seconds), "s", at_most=2)
