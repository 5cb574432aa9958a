"""Local search nearly always finds the best tour first, which would hide a false cut or bound."""

from itertools import combinations, permutations

import numpy as np
import pytest

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut import search, tree
from botbench.planning.solvers.branch_cut.arcs import ArcSet
from botbench.planning.solvers.branch_cut.incumbent import _spacing
from botbench.planning.solvers.branch_cut.relaxation import Relaxation
from botbench.planning.solvers.branch_cut.simplex import Simplex
from botbench.planning.solvers.branch_cut.subtours import narrow_sets
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.tour_solvers import BranchCut, HeldKarp
from botbench.planning.solvers.tours.costs import integer_costs
from tests.planning.solvers.matrices import assert_best, problem_of, solved


def costs_of(problem):
    start = list(range(len(problem.distances)))
    return integer_costs(problem.distances, start, 1e300, 2**62, Deadline())


def all_arcs(costs):
    pairs = ~np.eye(len(costs.matrix), dtype=bool)
    return ArcSet(costs, np.flatnonzero(np.triu(pairs) if costs.symmetric else pairs))


@pytest.fixture
def no_local_search(monkeypatch):
    monkeypatch.setattr(Improver, "run", lambda *_: None)


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("kind", ["streets", "whole", "points"])
def test_the_tree_finds_the_best_tour_by_itself(kind, symmetric, request):
    problems = [problem_of(kind, 45, seed, symmetric) for seed in range(4)]
    bests = [solved(BranchCut(), problem).cost for problem in problems]
    request.getfixturevalue("no_local_search")
    for problem, best in zip(problems, bests, strict=True):
        assert_best(solved(BranchCut(), problem), best)


@pytest.mark.usefixtures("no_local_search")
@pytest.mark.parametrize("symmetric", [True, False])
def test_branching_is_right_without_zero_half_cuts(symmetric, monkeypatch):
    monkeypatch.setattr(tree, "zero_half_cuts", lambda lp, *_: lp.arcs.blank_rows(0))
    nodes = []
    for seed in range(25):
        problem = problem_of(("streets", "whole")[seed % 2], 17, seed, symmetric)
        result = solved(BranchCut(), problem)
        assert_best(result, solved(HeldKarp(), problem).cost)
        nodes.append(result.stats.get("expansions", 0))
    assert max(nodes) > 2


@pytest.mark.parametrize("symmetric", [True, False])
def test_zero_half_cuts_remove_the_solution_and_no_tour(symmetric):
    tours = np.array([(0, *rest) for rest in permutations(range(1, 8))])
    found = 0
    for seed in range(150):
        arcs = all_arcs(costs_of(problem_of("whole", 8, seed, symmetric)))
        lp = Relaxation(arcs, np.arange(arcs.count), 8000, Deadline())
        for _ in range(6):
            solution = lp.solve(10**9)
            narrow = narrow_sets(arcs, solution.x)
            cuts = tree.zero_half_cuts(lp, solution, narrow)
            assert (cuts.coefficients[:, : arcs.count] @ solution.x > cuts.limits).all()
            found += len(cuts.limits)
            lp.add(cuts.plus(arcs.subtour_rows(narrow.violated())), cuts=True)
        used = arcs.between(tours.ravel(), np.roll(tours, -1, axis=1).ravel()).reshape(tours.shape)
        assert (lp.rows.coefficients[:, used].sum(axis=2) <= lp.rows.limits[:, None]).all()
    assert found > 5


def test_a_violated_subtour_is_found_whenever_there_is_one():
    random, size = np.random.default_rng(0), 8
    arcs = all_arcs(costs_of(problem_of("whole", size, 0, False)))
    subsets = [members for k in range(2, 5) for members in combinations(range(size), k)]
    rows = arcs.subtour_rows(np.array([np.isin(range(size), members) for members in subsets]))
    verdicts = set()
    for _ in range(200):
        x = np.zeros(arcs.count)
        for share in (0.5, 0.3, 0.2):
            cities = random.permutation(size)
            for loop in np.split(cities, [random.integers(2, size - 1)]):
                x[arcs.of_tour(loop)] += share
        violated = bool((rows.coefficients[:, : arcs.count] @ x > rows.limits + 1e-6).any())
        assert (len(narrow_sets(arcs, x).violated()) > 0) == violated
        verdicts.add(violated)
    assert verdicts == {True, False}


def test_the_spacing_is_what_all_tours_have_in_common():
    for seed in range(20):
        costs = costs_of(problem_of("streets", 6, seed, False))
        lengths = np.array([costs.length([0, *rest]) for rest in permutations(range(1, 6))])
        assert np.gcd.reduce(lengths - lengths[0]) % _spacing(costs, Deadline()) == 0
    assert _spacing(costs_of(problem_of("streets", 30, 0, False)), Deadline()) == 2


@pytest.mark.usefixtures("no_local_search")
@pytest.mark.parametrize("symmetric", [True, False])
def test_arcs_left_out_for_lack_of_room_cap_the_bound(symmetric, monkeypatch):
    monkeypatch.setattr(search, "_LARGEST_TABLE", 16 * 12)
    missed = 0
    for seed in range(10):
        problem = problem_of("whole", 16, seed, symmetric)
        best, result = solved(HeldKarp(), problem).cost, solved(BranchCut(), problem)
        assert result.bound <= best
        missed += result.cost > best
    assert missed


def test_a_failing_simplex_method_leaves_a_tour_and_no_claim(monkeypatch):
    problem = problem_of("streets", 70, 1, False)
    best = solved(BranchCut(), problem).cost
    monkeypatch.setattr(Simplex, "_finish", lambda _: False)
    result = solved(BranchCut(), problem)
    assert result.status == "feasible"
    assert result.bound < best <= result.cost
