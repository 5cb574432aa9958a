"""Third-party tour solvers against brute force, on the inputs that their libraries get wrong."""

import math
from itertools import permutations

import numpy as np
import pytest

from botbench import Deadline, TourProblem
from botbench.planning.registry import resolve
from botbench.planning.result import judge

PEERS = ["python-tsp", "cp-sat", "ortools-routing"]
DISTANCES = {
    "directed": lambda rng, shape: rng.integers(1, 1000, shape),
    "ties": lambda rng, shape: rng.integers(0, 2, shape),
    "zeros": lambda rng, shape: np.zeros(shape),
    "below one": lambda rng, shape: rng.random(shape) / 1000,
    "large": lambda rng, shape: 10**15 + rng.integers(0, 9, shape),
    "huge": lambda rng, shape: rng.random(shape) * 1e200,
    "missing paths": lambda rng, shape: rng.choice([1, 2, 7, math.inf, math.inf], shape),
}


def solve(name, problem, deadline=None):
    return judge(problem, resolve(name).build().solve(problem, deadline or Deadline(120), 0))


@pytest.mark.parametrize("kind", DISTANCES)
@pytest.mark.parametrize("name", PEERS)
def test_agrees_with_brute_force(name, kind):
    rng = np.random.default_rng(5)
    for size in (0, 1, 2, 3, 4, 5, 6, 6):
        problem = TourProblem(DISTANCES[kind](rng, (size, size)))
        shortest = min(problem.length(list(tour)) for tour in permutations(range(size)))
        result = solve(name, problem)
        if shortest == math.inf:
            assert result.status == "unsolvable" or (name, result.status) == (PEERS[2], "gave_up")
        else:
            assert result.cost == (
                shortest if kind == "large" else pytest.approx(shortest, 1e-9, 0)
            )
            assert result.status == "optimal" or name == "ortools-routing"


@pytest.mark.parametrize("name", PEERS)
def test_an_unreachable_city_is_named(name):
    distances = np.ones((5, 5))
    distances[:, 3] = math.inf
    result = solve(name, TourProblem(distances, tuple("abcde")))
    assert (result.status, result.message) == ("unsolvable", "d cannot be reached from a")


@pytest.mark.parametrize("name", ["python-tsp", "ortools-routing"])
def test_a_heuristic_improves_on_its_start_and_stops_when_told(name):
    one_way = np.random.default_rng(1).random((60, 60))
    problem = TourProblem(one_way + one_way.T)
    lengths = []

    def stop_at_an_improvement(tour, bound):
        lengths.append(problem.length(tour))
        if len(lengths) > 1:
            deadline.remaining = lambda: 0

    deadline = Deadline(120, on_offer=stop_at_an_improvement)
    result = solve(name, problem, deadline)
    assert result.status == "feasible"
    assert result.cost < lengths[0]
