"""What all our tour solvers promise."""

import csv
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core.dispatcher import Dispatcher

from botbench import load_problem
from botbench.core.errors import InputError
from botbench.core.tour import TourProblem
from botbench.planning.protocol import Deadline
from botbench.planning.result import judge
from botbench.planning.solvers.tour_solvers import BranchCut, HeldKarp, LocalSearch, TourAuto
from tests.planning.solvers.matrices import KINDS, assert_best, brute_force, problem_of, solved

HERE, ROOT = "tests.planning.solvers.test_own_tours", Path(__file__).parents[3]
EXACT = [HeldKarp, BranchCut, TourAuto]
ANYTIME = [LocalSearch, BranchCut, TourAuto]
PROBLEMS = st.builds(
    problem_of, st.sampled_from(list(KINDS)), st.integers(0, 7), st.integers(0, 999), st.booleans()
)


@settings(max_examples=200)
@given(PROBLEMS)
def test_small_problems_agree_with_brute_force(problem):
    best = brute_force(problem)
    for solver in EXACT:
        assert_best(solved(solver(), problem), best)
    result = solved(LocalSearch(), problem, work=5000)
    if result.status in ("optimal", "unsolvable"):
        assert_best(result, best)
    elif best < math.inf:
        assert result.bound <= best <= result.cost


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_branch_cut_agrees_with_held_karp(kind, symmetric):
    for seed in range(3):
        problem = problem_of(kind, 16, seed, symmetric)
        best = solved(HeldKarp(), problem).cost
        assert_best(solved(BranchCut(), problem), math.inf if best is None else best)


@pytest.mark.parametrize("solver", [*EXACT, LocalSearch])
@pytest.mark.parametrize("size", [2, 3, 9])
@pytest.mark.parametrize("lost", [0, 1])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_city_without_a_way_in_or_out_is_named(solver, size, lost, axis):
    distances = np.ones((size, size))
    np.moveaxis(distances, axis, 0)[lost] = math.inf
    names = tuple(f"medkit {city}" for city in range(size))
    result = solved(solver(), TourProblem(distances, names))
    assert result.status == "unsolvable"
    assert f"medkit {lost}" in result.message


@pytest.mark.parametrize("solver", EXACT)
def test_the_petersen_graph_is_connected_but_has_no_tour(solver):
    distances = np.full((10, 10), math.inf)
    for k in range(5):
        for a, b in ((k, (k + 1) % 5), (k, k + 5), (k + 5, (k + 2) % 5 + 5)):
            distances[a, b] = distances[b, a] = 1
    result = solved(solver(), TourProblem(distances))
    assert result.status == "unsolvable"
    assert "no closed tour" in result.message


@pytest.mark.parametrize("solver", ANYTIME)
@pytest.mark.parametrize("symmetric", [True, False])
def test_any_work_limit_gives_the_same_tour_twice_and_a_true_bound(solver, symmetric):
    problem = problem_of("streets", 70, 1, symmetric)
    best = solved(BranchCut(), problem).cost
    for work in (0, 100, 3_000, 12_000, 40_000):
        deadline = Deadline(work=work)
        answer = solver().solve(problem, deadline, 5)
        assert answer == solver().solve(problem, Deadline(work=work), 5)
        assert answer.bound <= best <= judge(problem, answer).cost
        assert deadline.work_left > -10_000


@pytest.mark.parametrize("solver", ANYTIME)
def test_there_is_a_tour_even_without_time(solver):
    problem = problem_of("points", 600, 0, True)
    assert judge(problem, solver().solve(problem, Deadline(seconds=0), 0)).status == "feasible"


def test_offers_only_get_better_and_end_at_the_answer():
    problem, offers = problem_of("streets", 80, 2, False), []
    answer = TourAuto().solve(problem, Deadline(on_offer=lambda *offer: offers.append(offer)), 0)
    lengths, bounds = [problem.length(plan) for plan, _ in offers], [bound for _, bound in offers]
    assert lengths == sorted(lengths, reverse=True)
    assert bounds == sorted(bounds)
    assert bounds[-1] <= answer.bound == lengths[-1] < lengths[0]


@pytest.mark.parametrize("symmetric", [True, False])
def test_local_search_comes_close_and_so_does_its_bound(symmetric):
    problem = problem_of("streets", 90, 3, symmetric)
    best, result = solved(BranchCut(), problem).cost, solved(LocalSearch(), problem, work=150_000)
    assert 0.93 * best <= result.bound <= best <= result.cost <= 1.01 * best


def test_auto_gives_a_tour_and_a_close_bound_beyond_the_size_of_proofs():
    result = solved(TourAuto(), problem_of("points", 1600, 0, True), work=500_000)
    assert result.status == "feasible"
    assert result.cost < 1.04 * result.bound


def test_held_karp_refuses_a_table_beyond_its_memory_and_stops_on_time():
    assert solved(HeldKarp(), problem_of("whole", 26, 0, False), work=0).status == "unsupported"
    assert solved(HeldKarp(), problem_of("points", 25, 0, False)).status == "unsupported"
    assert solved(HeldKarp(memory_mb=1), problem_of("whole", 18, 0, False)).status == "unsupported"
    assert solved(HeldKarp(), problem_of("whole", 20, 0, False), work=500).status == "timeout"
    with pytest.raises(InputError, match="memory_mb"):
        HeldKarp(memory_mb="lots")


def test_tsplib_optima_are_found_and_never_passed_by_a_bound(data):
    with (data / "tsplib" / "optima.csv").open() as table:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(table)}
    for name, best in optima.items():
        problem = load_problem(next((data / "tsplib").glob(f"{name}.*")))
        small = len(problem.distances) <= 300
        result = solved(TourAuto(), problem, work=400_000)
        assert result.bound <= best <= result.cost, name
        assert result.cost == best or not small, name


def test_the_warm_up_leaves_nothing_to_compile():
    script = f"from {HERE} import compiled_after_warm_up; print(compiled_after_warm_up())"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stdout + done.stderr


def compiled_after_warm_up():
    """Kernels that the warm-up misses, or that later problems call with other types."""

    def signatures():
        modules = [module for name, module in sys.modules.items() if name.startswith("botbench.")]
        members = [item for module in modules for item in vars(module).items()]
        compiled = {name: item for name, item in members if isinstance(item, Dispatcher)}
        # An inlined step has no cache, and is not compiled when its kernel comes from one.
        return {name: len(one.signatures) for name, one in compiled.items() if one.stats.cache_path}

    TourAuto().warm_up("tour")
    before = signatures()
    for kind in ("streets", "points"):
        for size in (4, 9, 19, 64, 130):
            for symmetric in (True, False):
                for solver in (BranchCut, TourAuto):
                    solved(solver(), problem_of(kind, size, 0, symmetric), work=60_000)
    return [name for name, count in signatures().items() if not count or count != before.get(name)]
