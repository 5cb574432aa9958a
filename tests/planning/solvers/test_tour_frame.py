import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours import Found, solve_tour
from botbench.planning.solvers.tours.costs import integer_costs
from botbench.planning.solvers.tours.presolve import nearest_neighbour_tour
from tests.planning.solvers.matrices import KINDS, problem_of


def costs_of(problem, largest=2**62):
    return integer_costs(problem.distances, [], 1e300, largest, Deadline())


@given(st.sampled_from(list(KINDS)), st.integers(0, 999), st.sampled_from([255, 2**31, 2**62]))
def test_integers_round_down_by_less_than_a_step(kind, seed, largest):
    problem = problem_of(kind, 6, seed, False)
    costs = costs_of(problem, largest)
    assert costs.matrix.min() == 0
    assert costs.matrix.max() <= min(largest, 2**63 // 6)
    for place, distance in np.ndenumerate(problem.distances):
        entry = int(costs.matrix[place])
        if distance == math.inf:
            assert entry == costs.missing > 6 * costs.longest
        elif place[0] != place[1]:
            lost = Fraction(distance) - costs.base - entry * costs.step
            assert lost == 0 if costs.exact else 0 <= lost < costs.step


def test_a_large_matrix_is_judged_by_all_its_blocks():
    distances = np.full((600, 600), 1280.0)
    distances[5, 7] = distances[7, 5] = 640
    assert (costs := costs_of(TourProblem(distances))).symmetric
    assert (costs.base, costs.step, costs.strict) == (640, 640, True)
    distances[598, 3] += 0.5
    costs = costs_of(TourProblem(distances))
    assert (costs.symmetric, costs.step, costs.exact, costs.strict) == (False, 0.5, True, False)


@pytest.mark.parametrize("kind", ["huge", "points"])
def test_a_proof_on_coarse_integers_is_no_proof(kind):
    problem = problem_of(kind, 6, 0, False)

    def search(costs, offer):
        return Found(costs.start, costs.length(costs.start))

    assert solve_tour(problem, Deadline(), search).status == "optimal"
    answer = solve_tour(problem, Deadline(), search, largest=1000)
    assert answer.status == "feasible"
    assert answer.bound < problem.length(answer.plan)


def test_a_tour_along_a_missing_path_is_no_answer():
    distances = np.ones((5, 5))
    distances[0, 1] = math.inf
    problem = TourProblem(distances)
    assert solve_tour(problem, Deadline(), lambda *_: Found(range(5))).status == "gave_up"
    assert solve_tour(problem, Deadline(seconds=0), lambda *_: Found()).status == "timeout"


@pytest.mark.parametrize("symmetric", [True, False])
def test_the_first_tour_gets_round_the_missing_paths_at_its_end(symmetric):
    for seed in range(20):
        problem = problem_of("some missing", 200, seed, symmetric)
        tour = nearest_neighbour_tour(problem, Deadline())
        assert sorted(tour) == list(range(200))
        assert problem.length(tour) < math.inf
