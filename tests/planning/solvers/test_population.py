"""Evolution keeps its own account of tours and lengths, which must be the true one."""

import subprocess
import sys

import numpy as np
import pytest

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.bound import HeldKarpBound
from botbench.planning.solvers.local_search.evolution import Workspace, _Member, breed, evolve
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.tour_solvers import BranchCut
from botbench.planning.solvers.tours.costs import integer_costs
from tests.planning.solvers.matrices import problem_of, solved


def improver_of(problem, start):
    costs = integer_costs(problem.distances, list(start), 1e300, 2**62, Deadline())
    return Improver(costs, HeldKarpBound(costs, Deadline()).graph(), 0, start)


@pytest.mark.parametrize("kind", ["whole", "ties and zeros", "streets", "huge", "some missing"])
def test_a_child_is_one_tour_and_shorter_by_its_gain(kind):
    random, children = np.random.default_rng(0), 0
    for size in range(4, 40):
        problem = problem_of(kind, size, size, False)
        improver = improver_of(problem, random.permutation(size))
        mother, father = map(_Member.of, (improver, improver_of(problem, range(size))))
        room = Workspace.for_size(size)
        gain, _ = breed(improver.graph, mother.successors, father.successors, np.arange(size), room)
        if gain:
            tour = _Member(0, room.best).tour()
            assert sorted(tour) == list(range(size))
            assert improver.costs.length(tour) == mother.length - gain < mother.length
            children += 1
    assert children > 20


def test_evolution_comes_close_to_the_best_tour():
    problem = problem_of("streets", 60, 0, False)
    improver = improver_of(problem, range(60))
    evolve(improver, 0, Deadline())
    assert problem.length(improver.tour) <= 1.02 * solved(BranchCut(), problem).cost


@pytest.mark.parametrize("work", [0, 1_000, 12_000])
def test_evolution_that_is_cut_short_loses_nothing(work):
    problem = problem_of("streets", 60, 1, False)
    improver = improver_of(problem, range(60))
    improver.run(3_000, Deadline(), 0)
    before = improver.length
    evolve(improver, 0, Deadline(work=work))
    assert improver.costs.length(improver.tour) == improver.length <= before


def test_warming_up_branch_cut_compiles_the_crossover():
    script = (
        "from botbench.planning.solvers.tour_solvers import BranchCut\n"
        "from botbench.planning.solvers.local_search.evolution import breed\n"
        "BranchCut().warm_up('tour')\n"
        "assert breed.signatures"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
