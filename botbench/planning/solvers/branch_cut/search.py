"""The order of work: a good tour, the arcs that could beat it, and then the tree."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.arcs import ArcSet
from botbench.planning.solvers.branch_cut.incumbent import BestTour
from botbench.planning.solvers.branch_cut.relaxation import Relaxation
from botbench.planning.solvers.branch_cut.simplex import SimplexFailed
from botbench.planning.solvers.branch_cut.tree import CutTree
from botbench.planning.solvers.local_search.bound import HeldKarpBound
from botbench.planning.solvers.local_search.search import polish, prepare
from botbench.planning.solvers.tours.base import Found, Offer
from botbench.planning.solvers.tours.costs import Costs, OutOfTime
from botbench.planning.solvers.tours.kernels import Ints

_MOST_CITIES = 1_500
_LARGEST_TABLE = 40_000_000
"""Of cities times arcs, which is about the bytes that the cuts take."""
_FIRST_COLUMNS_PER_CITY = 3


def search(costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
    held_karp, improver = prepare(costs, offer, deadline, seed)
    if len(costs.matrix) > _MOST_CITIES:
        return polish(improver, held_karp.bound, offer, deadline)
    best = BestTour(improver, deadline)
    bound = best.rounded_up(held_karp.bound)
    found = polish(improver, bound, offer, deadline, _work_before_the_tree(costs))
    if improver.meets(bound):
        return found
    arcs, left_out = _useful_arcs(held_karp, best)

    def over_all_arcs(found: Found) -> Found:
        return replace(found, bound=best.rounded_up(min(tree.bound, left_out)))

    lp = Relaxation(arcs, _first_columns(arcs, held_karp, best), improver.length, deadline)
    tree = CutTree(lp, best, bound, lambda found: offer(over_all_arcs(found)))
    with suppress(OutOfTime, SimplexFailed):
        tree.explore()
    found = over_all_arcs(tree.found())
    # This ends at once unless the tree stopped short of both a proof and the deadline.
    return replace(polish(improver, found.bound or 0, offer, deadline), stats=found.stats)


def _work_before_the_tree(costs: Costs) -> float:
    """Little where a proof is likely. It grows fast, as the tree finds better tours slowly."""
    size = len(costs.matrix)
    return size * 50 * max(1, size / (600 if costs.symmetric else 280)) ** 3


def _useful_arcs(held_karp: HeldKarpBound, best: BestTour) -> tuple[ArcSet, int]:
    """As many as fit of the arcs that a better tour could use, and a bound on tours with others."""
    costs, tour, size = held_karp.costs, best.improver.tour, held_karp.size
    bounds = np.vstack([block for _, block in held_karp.arc_bounds()])
    left_out = best.proof
    useful = bounds <= best.enough
    room = _LARGEST_TABLE // size * (2 if costs.symmetric else 1)
    if np.count_nonzero(useful) > room:
        cutoff = np.partition(bounds[useful], room)[room]
        useful, left_out = bounds < cutoff, math.ceil(cutoff)
    useful[tour, np.roll(tour, -1)] = True
    if costs.symmetric:
        useful = np.triu(useful | useful.T)
    return ArcSet(costs, np.flatnonzero(useful)), left_out


def _first_columns(arcs: ArcSet, held_karp: HeldKarpBound, best: BestTour) -> Ints:
    heads = held_karp.ranked[:, :_FIRST_COLUMNS_PER_CITY]
    near = arcs.between(np.arange(arcs.size).repeat(heads.shape[1]), heads.ravel())
    return np.union1d(arcs.of_tour(best.improver.tour), near)
