"""The order of work: a good tour, the arcs that could beat it, and then the tree."""

from contextlib import suppress

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.arcs import Arcs
from botbench.planning.solvers.branch_cut.incumbent import Incumbent
from botbench.planning.solvers.branch_cut.relaxation import Relaxation
from botbench.planning.solvers.branch_cut.simplex import SimplexFailed
from botbench.planning.solvers.branch_cut.tree import Tree
from botbench.planning.solvers.local_search.ascent import Ascent
from botbench.planning.solvers.local_search.run import polish, prepare
from botbench.planning.solvers.tours.blocks import OutOfTime
from botbench.planning.solvers.tours.costs import Costs
from botbench.planning.solvers.tours.frame import Found, Offer

_MOST_CITIES = 1_500
_LARGEST_TABLE = 50_000_000
"""Of cities times arcs, which is about the bytes that the cuts take."""
_FIRST_COLUMNS_PER_CITY = 3


def search(costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
    ascent, improver = prepare(costs, offer, deadline, seed)
    if len(costs.matrix) > _MOST_CITIES:
        return polish(improver, ascent.bound, offer, deadline)
    best = Incumbent(improver, deadline)
    bound = best.rounded_up(ascent.bound)
    polish(improver, bound, offer, deadline, _work_before_the_tree(costs))
    lp = _relaxation(ascent, best, deadline) if bound <= best.enough else None
    if lp is None:
        return polish(improver, bound, offer, deadline)
    tree = Tree(lp, best, bound, offer)
    with suppress(OutOfTime, SimplexFailed):
        tree.explore()
    return tree.found()


def _work_before_the_tree(costs: Costs) -> float:
    """Little where a proof is likely. It grows fast, as the tree finds better tours slowly."""
    size = len(costs.matrix)
    return size * max(50, 50 * (size / (500 if costs.symmetric else 180)) ** 3)


def _relaxation(ascent: Ascent, best: Incumbent, deadline: Deadline) -> Relaxation | None:
    """The first relaxation, or None if too many arcs could be part of a better tour."""
    costs, tour, size = ascent.costs, best.improver.tour, ascent.size
    useful = np.vstack([bounds <= best.enough for _, bounds in ascent.arc_bounds()])
    useful[tour, np.roll(tour, -1)] = True
    if costs.symmetric:
        useful = np.triu(useful | useful.T)
    if np.count_nonzero(useful) * size > _LARGEST_TABLE:
        return None
    arcs = Arcs(costs, np.flatnonzero(useful))
    heads = ascent.ranked[:, :_FIRST_COLUMNS_PER_CITY]
    near = arcs.between(np.arange(size).repeat(heads.shape[1]), heads.ravel())
    return Relaxation(arcs, np.union1d(arcs.of_tour(tour), near), best.improver.length, deadline)
