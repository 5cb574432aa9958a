"""Marshes and moats: generating them, that they need real planning, and `auto` beside its peers."""

import math
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import perf_counter

import pytest

from botbench.adapters.detours import detour_task
from botbench.adapters.planner import Planner
from botbench.core.survey import known_map
from botbench.families.generated import FAMILIES, family_level
from botbench.generators.catalog import make_level
from botbench.planning.budget import SolverWorker
from tests.adapters.capture import OneRoute
from tests.bots.arena import episode, events
from tests.planning.solvers.vials import moat_problem

FIRST_SEED = 7300
CIRCUIT = f"{Path(__file__).with_name('circuit_model.py')}:CircuitModel"
PEERS = ("greedy", "didppy", "cp-sat", "fast-downward")
LONG_SECONDS = 8
"""For the best known plan, where `auto` has no proof."""


@pytest.fixture(scope="module")
def solve():
    with ExitStack() as stack:
        workers = {}

        def solve(solver, problem, budget=2):
            if solver not in workers:
                workers[solver] = stack.enter_context(SolverWorker(solver))
            result = workers[solver].solve(problem, budget)
            assert not result.status.is_fault, result.message
            return result

        yield solve


def problems_of(shape, size, seeds, figure):
    """An open moat joins every two islands, and its crossing takes 90% of what can be gained."""
    seeds = range(FIRST_SEED, FIRST_SEED + seeds)
    if shape == "open moat":
        return [moat_problem(size, seed) for seed in seeds]
    make_level(shape, solver=None)  # Loads the kernels.
    began = perf_counter()
    levels = [family_level(shape, size, seed) for seed in seeds]
    figure(f"{shape} of {size}: generating one", (perf_counter() - began) / len(seeds), "s")
    return [detour_task(known_map(level)).problem for level in levels]


def excess(cost, other):
    """In percent. Having no plan is infinitely worse than having one."""
    return 0 if other is None else 100 * ((cost or math.inf) / other - 1)


@pytest.mark.parametrize("family", ["marsh", "moat"])
def test_generating_160_medkits(benchmark, figure, cli, family):
    make_level(family)  # Compiles the kernels.
    command = ["generate", family, f"--set={FAMILIES[family].size_key}=160", "--out=level.json"]
    benchmark.pedantic(cli, [*command, f"--seed={FIRST_SEED}"], rounds=2)
    name = f"generate and certify a {family} of 160, the whole command"
    figure(name, benchmark.stats["median"], "s", at_most=5)


@pytest.mark.parametrize(("family", "size"), [("marsh", 80), ("moat", 48)])
def test_greedy_fails_where_the_certificate_captures(figure, family, size):
    greedy, seeds, solved, captured = Planner("greedy", budget=math.inf), 20, 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        level = family_level(family, size, seed)
        task = detour_task(known_map(level))
        solved += greedy.plan(task.problem).solved
        bot = OneRoute(task.route(level.certificate.plan))
        seen = episode(level, bot, seconds=10_000, until="captured")
        captured += bool(events(seen, "captured")) and not events(seen, "died")
    name = f"{family} of {size}, {seeds} seeds"
    figure(f"{name}: solved by greedy, with no time limit", 100 * solved / seeds, "%", at_most=30)
    figure(f"{name}: certificates that capture", 100 * captured / seeds, "%", at_least=100)


@pytest.mark.parametrize("shape", ["open moat", "moat"])
@pytest.mark.parametrize(("size", "target"), [(64, 9), (128, None)])
def test_moats_beside_the_circuit_model(figure, solve, shape, size, target):
    problems, name = problems_of(shape, size, 10, figure), f"{shape} of {size}"
    ours = [solve("auto", problem) for problem in problems]
    theirs = [solve(CIRCUIT, problem) for problem in problems]
    for solver, results, least in ("auto", ours, target), ("circuit model", theirs, None):
        proved = sum(result.status == "optimal" for result in results)
        figure(f"{name}: proved by {solver}", proved, "of 10", at_least=least)
        figure(f"{name}: solved by {solver}", sum(result.solved for result in results), "of 10")
    figure(f"{name}: auto's median time", median(result.seconds for result in ours), "s")
    dearer, lower = [], []
    for problem, our, their in zip(problems, ours, theirs, strict=True):
        long = our if our.status == "optimal" else solve("auto", problem, LONG_SECONDS)
        best = min(result.cost for result in (our, their, long) if result.solved)
        dearer.append(excess(our.cost, best))
        lower.append(100 * (1 - (our.bound or 0) / best))
    figure(f"{name}: auto's plan above the best known, worst", max(dearer), "%", at_most=1)
    figure(f"{name}: auto's bound below the best known, worst", max(lower), "%", at_most=5)
    beside_peers(figure, solve, name, problems, ours)


@pytest.mark.parametrize(
    ("family", "size", "seeds", "target"),
    [("moat", 256, 3, None), ("moat", 512, 3, None), ("marsh", 640, 5, 5)],
)
def test_large_levels(figure, solve, family, size, seeds, target):
    problems, name = problems_of(family, size, seeds, figure), f"{family} of {size}"
    ours = [solve("auto", problem) for problem in problems]
    proved = sum(result.status == "optimal" for result in ours)
    figure(f"{name}: proved by auto", proved, f"of {seeds}", at_least=target)
    figure(f"{name}: solved by auto", sum(result.solved for result in ours), f"of {seeds}")
    figure(f"{name}: auto's median time", median(result.seconds for result in ours), "s")
    gaps = [100 * (1 - (result.bound or 0) / (result.cost or math.inf)) for result in ours]
    figure(f"{name}: auto's bound below its plan, worst", max(gaps), "%")
    beside_peers(figure, solve, name, problems, ours)


def beside_peers(figure, solve, name, problems, ours):
    """No peer can beat a proof, so they run on the first problem and on two that have none."""
    unproved = [place for place, our in enumerate(ours) if our.status != "optimal"]
    places, behind = {0, *unproved[:2]}, []
    for peer in PEERS:
        costs = {place: solve(peer, problems[place]).cost for place in places}
        behind += [excess(ours[place].cost, cost) for place, cost in costs.items()]
        solved = sum(cost is not None for cost in costs.values())
        figure(f"{name}: solved by {peer}", solved, f"of {len(places)}")
    figure(f"{name}: auto's plan above a peer's, worst", max(behind), "%", at_most=1)
