"""The order of work in a local search."""

import math

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.bound import HeldKarpBound
from botbench.planning.solvers.local_search.evolution import evolve
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.tours.base import Found, Offer
from botbench.planning.solvers.tours.costs import Costs

_ROUNDS = 3
_STEPS_PER_ROUND = 100
_DESCENT_WORK_PER_CITY = 8
_PATIENCE_PER_CITY = 5_000
"""The search ends after this much work without a better tour."""
_WORK_BETWEEN_OFFERS = 50_000
_KICKS_BEFORE_EVOLVING = 250
"""Work per city. Evolution takes about as long, and shows nothing until it ends."""


def search(costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
    held_karp, improver = prepare(costs, offer, deadline, seed)
    return polish(improver, held_karp.bound, offer, deadline)


def prepare(
    costs: Costs, offer: Offer, deadline: Deadline, seed: int
) -> tuple[HeldKarpBound, Improver]:
    """Raise the bound and shorten the tour in turns, since each helps the other."""
    size = len(costs.matrix)
    held_karp = HeldKarpBound(costs, deadline)
    improver = Improver(costs, held_karp.graph(), seed, costs.start)
    for rounds_done in range(_ROUNDS + 1):
        if rounds_done:
            held_karp.climb(improver.tour, min(_STEPS_PER_ROUND, 10 + size // 3))
            improver.graph = held_karp.graph()
            improver.restart(improver.tour)
        improver.run(size * _DESCENT_WORK_PER_CITY, deadline, held_karp.bound)
        offer(Found(improver.tour, held_karp.bound))
        if improver.meets(held_karp.bound):
            break
    return held_karp, improver


def polish(
    improver: Improver, bound: int, offer: Offer, deadline: Deadline, work: float = math.inf
) -> Found:
    """Kick until the work is done, the bound is met or patience runs out. Evolve now and then."""
    size = len(improver.tour)
    patience, idle, done = size * _PATIENCE_PER_CITY, 0.0, 0.0
    due = size * _KICKS_BEFORE_EVOLVING
    while done < work and idle < patience and not improver.meets(bound) and not deadline.expired():
        before, portion = improver.length, min(work - done, due - done, _WORK_BETWEEN_OFFERS)
        improver.run(portion, deadline, bound)
        done += portion
        if done >= due:
            due *= 4
            done += evolve(improver, bound, deadline)
        idle = 0 if improver.length < before else idle + portion
        offer(Found(improver.tour, bound))
    return Found(improver.tour, bound, {"kicks": improver.kicks})
