"""`labels` on deep water levels, uneven shafts, crowded medkits, knapsacks and floods."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from time import perf_counter

import psutil
import pytest

from botbench.adapters.tasks import level_task
from botbench.core.rules import THINKING_SECONDS
from botbench.families.generated import family_level
from botbench.planning.budget import SolverWorker
from botbench.planning.solvers.labels import local_search
from tests.planning.solvers.exhaustive import (
    cheapest_cost,
    gated_problem,
    tangled_problem,
    tempting_problem,
)
from tests.planning.solvers.shafts import shaft_problem
from tests.planning.solvers.test_routes import by_routes_alone, proved_cost
from tests.planning.solvers.vials import corridor_problem, star_problem, vial_problem

SEEDS = range(7100, 7110)
SETTLED = ("optimal", "unsolvable")


@pytest.fixture(scope="module")
def worker():
    with SolverWorker("labels") as worker:
        worker.warm_up("detour")
        yield worker


def solve_level(worker, level, graph="contracted"):
    began = perf_counter()
    problem = level_task(level, graph).problem
    prepare_seconds = perf_counter() - began
    return replace(worker.solve(problem), prepare_seconds=prepare_seconds)


def seconds_to_settle(result):
    return result.prepare_seconds + result.seconds if result.status in SETTLED else float("inf")


def peak_megabytes(worker, problem):
    """The largest process under ours, sampled during a solve of its own."""
    processes, peak = psutil.Process().children(recursive=True), 0
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(worker.solve, problem)
        while True:
            peak = max(peak, *(process.memory_info().rss for process in processes))
            if wait([solving], timeout=0.002).done:
                return peak / 1e6


@pytest.mark.parametrize(
    ("family", "depth", "graph"),
    [
        ("water", 1024, "contracted"),
        ("water", 4096, "contracted"),
        ("water", 4096, "full"),
        ("water-forced", 4096, "contracted"),
    ],
)
def test_water(benchmark, figure, worker, family, depth, graph):
    levels = [family_level(family, depth, seed) for seed in SEEDS[:3]]
    results = benchmark.pedantic(
        lambda: [solve_level(worker, level, graph) for level in levels], rounds=1
    )
    assert all(result.detours == depth for result in results if graph == "contracted")
    name = f"labels, {family} {depth:,}, {graph}"
    slowest = max(map(seconds_to_settle, results))
    figure(f"{name}: slowest proof of 3, with preparing", slowest, "s", at_most=THINKING_SECONDS)
    peak = peak_megabytes(worker, level_task(levels[0], graph).problem)
    figure(f"{name}: peak memory", peak, "MB", at_most=1000)


@pytest.mark.parametrize("contracted", [False, True], ids=["corridor", "contracted"])
@pytest.mark.parametrize("shafts", [1000, 4000])
def test_uneven_shafts(benchmark, figure, worker, shafts, contracted):
    """From a stop in every twenty shafts to just past the edge of solvability."""
    damages = [(3, 1), (12, 4), (20, 7), (28, 7), (35, 7), (35.7, 7), (36, 7), (46, 1), (47, 1)]
    problems = [shaft_problem(shafts, *damage, SEEDS[0], contracted) for damage in damages]
    results = benchmark.pedantic(lambda: list(map(worker.solve, problems)), rounds=1)
    name = f"labels, {shafts:,} uneven shafts, {'contracted' if contracted else 'corridor'}"
    slowest = max(map(seconds_to_settle, results))
    figure(f"{name}: slowest proof of 9 damages", slowest, "s", at_most=THINKING_SECONDS)
    figure(f"{name}: peak memory", peak_megabytes(worker, problems[1]), "MB", at_most=1000)


@pytest.mark.parametrize("medkits", [12, 18])
def test_crowded_vials(benchmark, figure, worker, medkits):
    """From gates that need two thirds of the vials to gates that need more than there are."""
    gates = [10 + round(share * medkits) for share in (3.5, 4, 4.5, 5, 5.5)]
    problems = [vial_problem(medkits, gate, seed) for gate in gates for seed in SEEDS[:2]]
    results = benchmark.pedantic(lambda: list(map(worker.solve, problems)), rounds=1)
    name, seconds = f"labels, {medkits} crowded vials", list(map(seconds_to_settle, results))
    figure(f"{name}: slowest proof of 10", max(seconds), "s", at_most=THINKING_SECONDS)
    peak = peak_megabytes(worker, problems[seconds.index(max(seconds))])
    figure(f"{name}: peak memory", peak, "MB", at_most=1000)


def test_corridors_and_stars(figure, worker):
    corridors = [corridor_problem(vials, 1, seed) for vials in (27, 60) for seed in SEEDS]
    stars = [star_problem(shafts, seed) for shafts in (22, 40) for seed in SEEDS]
    for name, problems, status in (
        ("corridors of 27 and 60 vials that miss by one point", corridors, "unsolvable"),
        ("stars of 22 and 40 shafts", stars, "optimal"),
    ):
        results = list(map(worker.solve, problems))
        proved = sum(result.status == status for result in results)
        figure(f"labels, {name}: proved {status}", proved, "of 20", at_least=20)
        figure(f"labels, {name}: slowest", max(result.seconds for result in results), "s")


@pytest.mark.parametrize("searches", [True, False], ids=["with local search", "alone"])
def test_branch_and_cut_agrees_with_exhaustive_search(figure, monkeypatch, searches):
    if not searches:
        monkeypatch.setattr(local_search.RouteSearch, "run", lambda *_: iter([1000]))
    counts = {tangled_problem: 800, tempting_problem: 400, gated_problem: 300}
    first = SEEDS[0] + 1000 * searches
    for make, count in counts.items():
        for seed in range(first, first + count):
            problem = make(seed)
            assert proved_cost(problem, by_routes_alone(problem)) == cheapest_cost(problem), seed
    name = f"branch and cut {'with' if searches else 'without'} local search"
    figure(f"{name}: small problems on which exhaustive search agrees", sum(counts.values()))


@pytest.mark.parametrize("medkits", [320, 1280, 5120])
def test_flood(benchmark, figure, worker, medkits):
    levels = [family_level("flood", medkits, seed) for seed in SEEDS]
    results = benchmark.pedantic(lambda: [solve_level(worker, level) for level in levels], rounds=1)
    seconds = list(map(seconds_to_settle, results))
    name = f"labels, flood {medkits:,}"
    in_time = sum(time <= THINKING_SECONDS for time in seconds)
    figure(f"{name}: seeds settled in 2 s, with preparing", in_time, "of 10", at_least=9)
    figure(f"{name}: slowest of 10", max(seconds), "s")
    peak = peak_megabytes(worker, level_task(levels[seconds.index(max(seconds))]).problem)
    figure(f"{name}: peak memory", peak, "MB", at_most=1000)
