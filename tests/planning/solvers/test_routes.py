"""Local search and branch and cut, which `labels` calls on where its label search is slow."""

import math
from collections import Counter
from pathlib import Path

import pytest

from botbench import load_problem
from botbench.core.check import check_plan
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels import Labels, local_search, portfolio
from tests.planning.solvers.exhaustive import (
    cheapest_cost,
    gated_problem,
    tangled_problem,
    tempting_problem,
)
from tests.planning.solvers.vials import corridor_problem, star_problem, vial_problem

TWO_SECONDS = 1_900_000


def proved_cost(problem, answer):
    """The optimum, or None for an unsolvable problem."""
    assert answer.status in ("optimal", "unsolvable")
    assert answer.plan is None or check_plan(problem, answer.plan).cost == answer.bound
    return answer.bound


def settled_in_time(problem):
    return proved_cost(problem, Labels().solve(problem, Deadline(work=TWO_SECONDS), 0))


def by_routes_alone(problem, **limit):
    return portfolio.solve(problem, Deadline(**limit), with_labels=False)


@pytest.mark.parametrize("searches", [True, False])
@pytest.mark.parametrize(
    ("make", "count"), [(tangled_problem, 150), (tempting_problem, 50), (gated_problem, 40)]
)
def test_agrees_with_exhaustive_search(monkeypatch, make, count, searches):
    if not searches:  # Then a false cut cannot hide behind an optimal incumbent.
        monkeypatch.setattr(local_search.RouteSearch, "run", lambda *_: iter([1000]))
    solvable = Counter()
    for seed in range(count):
        problem = make(seed)
        expected = cheapest_cost(problem)
        assert proved_cost(problem, by_routes_alone(problem)) == expected, seed
        solvable[expected is not None] += 1
    assert len(solvable) == 2


def test_whenever_it_is_stopped_its_bound_holds():
    for seed in range(12):
        problem = gated_problem(seed)
        best = cheapest_cost(problem) or math.inf
        for work in range(0, 20_000, 2500):
            assert (by_routes_alone(problem, work=work).bound or 0) <= best, seed


@pytest.mark.parametrize("gate", [40, 50, 60])
def test_labels_and_routes_agree_on_crowded_vials(monkeypatch, gate):
    problem = vial_problem(9, gate, seed=gate)
    by_routes = proved_cost(problem, by_routes_alone(problem))
    monkeypatch.setattr(portfolio, "MOST_KITS", 0)
    assert proved_cost(problem, Labels().solve(problem, Deadline(), 0)) == by_routes


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("moat-32", 25_515),
        ("moat-48", 38_735),
        ("star-22", 7224),
        ("corridor-27", None),
        ("scatter-19", None),
    ],
)
def test_known_hard_cases_are_settled(name, cost):
    assert settled_in_time(load_problem(Path(__file__).with_name("cases") / f"{name}.json")) == cost


@pytest.mark.parametrize(("seed", "beyond"), [(None, 0), (1, 0)])
def test_one_point_decides_a_corridor(seed, beyond):
    assert settled_in_time(corridor_problem(60, 1, seed, beyond)) is None
    assert settled_in_time(corridor_problem(60, 0, seed, beyond)) is not None


@pytest.mark.parametrize("seed", range(2))
def test_a_star_costs_what_its_knapsack_does(seed):
    problem = star_problem(40, seed)
    (*shafts, gate), heals = problem.edges[:41].tolist(), problem.medkits[:-1, 1].tolist()
    cheapest = {problem.health: 0}
    for (_, _, cost, _), heal in zip(shafts, heals, strict=True):
        for health, paid in list(cheapest.items()):
            richer = health + heal - 2
            cheapest[richer] = min(cheapest.get(richer, math.inf), paid + 2 * cost)
    gathering = min(paid for health, paid in cheapest.items() if health > gate[3])
    assert settled_in_time(problem) == gathering + 2 * gate[2]
