"""Iterated search: kick the tour with a double bridge, repair it, and keep it unless worse."""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.lin_kernighan import (
    ENTRIES,
    MAX_DEPTH,
    WORK,
    ArrayTour,
    CandidateGraph,
    beside,
    cost,
    improve_from,
    reverse,
    steps,
    undo,
    wrapped,
)
from botbench.planning.solvers.tours.costs import Costs, Tour
from botbench.planning.solvers.tours.kernels import Flags, Ints

_LONGEST_WALK = 30
WAITING, RANDOM = 2, 3
"""More entries of `ArrayTour.counts`: cities on the stack, and the state of the random numbers."""
_STEPS_PER_WORK = 900
_WORK_PER_CALL = 500
_JOURNAL_ENTRIES = 4096


class ActiveCities(NamedTuple):
    """The cities near which the tour has changed since they were last looked at."""

    stack: Ints
    listed: Flags
    chain: Ints


@kernel
def _kick_and_repair(
    graph: CandidateGraph, tour: ArrayTour, active: ActiveCities, work: int
) -> tuple[int, int]:
    """Finish any waiting repairs, then kick until the work is done. Gives the gain and kicks."""
    tour.counts[WORK] = total = kicks = 0
    while tour.counts[WORK] < work:
        tour.counts[ENTRIES] = 0
        if tour.counts[WAITING]:
            total += _repair_next(graph, tour, active)
            continue
        gain = _double_bridge(graph, tour, active)
        while tour.counts[WAITING] and tour.counts[ENTRIES] + 3 * MAX_DEPTH < len(tour.journal):
            gain += _repair_next(graph, tour, active)
        if gain >= 0:
            total += gain
        else:
            undo(tour, 0)
        kicks += 1
    return total, kicks


@step
def _repair_next(graph: CandidateGraph, tour: ArrayTour, active: ActiveCities) -> int:
    tour.counts[WAITING] -= 1
    tour.counts[WORK] += 80
    city = active.stack[tour.counts[WAITING]]
    active.listed[city] = False
    for way in range(-1, 2 * graph.symmetric, 2):
        gain, touched = improve_from(graph, tour, active.chain, city, way)
        for index in range(touched):
            _note(tour, active, active.chain[index])
        if gain:
            return gain
    return 0


@step
def _note(tour: ArrayTour, active: ActiveCities, city: int) -> None:
    if not active.listed[city]:
        active.listed[city] = True
        active.stack[tour.counts[WAITING]] = city
        tour.counts[WAITING] += 1


@step
def _random(tour: ArrayTour, limit: int) -> int:
    tour.counts[RANDOM] = tour.counts[RANDOM] * 6364136223846793005 + 1442695040888963407
    return (tour.counts[RANDOM] >> 24 & 2**39 - 1) % limit


@step
def _wander(graph: CandidateGraph, tour: ArrayTour, city: int) -> int:
    """A city near this one, though not always near it on the tour."""
    for _ in range(1 + _random(tour, len(tour.order)) % _LONGEST_WALK):
        city = graph.candidates[city, _random(tour, graph.candidates.shape[1])]
        city = beside(tour, city, _random(tour, len(tour.order)) % 3 - 1)
    return city


@step
def _double_bridge(graph: CandidateGraph, tour: ArrayTour, active: ActiveCities) -> int:
    """Cut before four cities, so that stretches A B C D become C B A D. Gives the gain."""
    tour.counts[WORK] += 1200
    a = _random(tour, len(tour.order))
    b, c, d = _wander(graph, tour, a), _wander(graph, tour, a), _wander(graph, tour, a)
    to_b, to_c, to_d = steps(tour, a, b, 1), steps(tour, a, c, 1), steps(tour, a, d, 1)
    first, last = min(to_b, to_c, to_d), max(to_b, to_c, to_d)
    middle = to_b + to_c + to_d - first - last
    if not 0 < first < middle < last:
        return 0
    start = tour.place[a]
    one, two, three, four = first, middle - first, last - middle, len(tour.order) - last
    while four < max(one, two, three):
        start, one, two, three, four = wrapped(tour, start + one), two, three, four, one
    gain = _joints(graph, tour, active, start, one, two, three)
    reverse(tour, start, one + two + three)
    reverse(tour, start, three)
    reverse(tour, wrapped(tour, start + three), two)
    reverse(tour, wrapped(tour, start + three + two), one)
    return gain - _joints(graph, tour, active, start, three, two, one)


@step
def _joints(
    graph: CandidateGraph,
    tour: ArrayTour,
    active: ActiveCities,
    start: int,
    one: int,
    two: int,
    three: int,
) -> int:
    """The cost of the arcs around three stretches of these lengths, whose ends are noted."""
    total = 0
    for place in (start, start + one, start + one + two, start + one + two + three):
        tail, head = tour.order[wrapped(tour, place - 1)], tour.order[wrapped(tour, place)]
        total += cost(graph, tail, head)
        _note(tour, active, tail)
        _note(tour, active, head)
    return total


class Improver:
    """`tour` and `length` are the best so far."""

    def __init__(self, costs: Costs, graph: CandidateGraph, seed: int, start: Tour) -> None:
        size = len(costs.matrix)
        self.costs, self.graph = costs, graph
        self.tour = np.array(start, np.int64)
        self.length = costs.length(self.tour)
        self.kicks = 0
        cities = np.arange(size, dtype=np.int64)
        journal = np.empty((_JOURNAL_ENTRIES, 2), np.int64)
        self._array = ArrayTour(cities.copy(), cities.copy(), journal, np.zeros(4, np.int64))
        self._array.counts[RANDOM] = int(seed) % 2**63
        self._active = ActiveCities(
            cities, np.ones(size, bool), np.empty(2 + 4 * MAX_DEPTH, np.int64)
        )
        self.restart(self.tour)

    def restart(self, start: Tour) -> None:
        """Go on from another tour."""
        tour, active = self._array, self._active
        tour.order[:] = active.stack[:] = start
        tour.place[tour.order] = np.arange(len(start))
        active.listed[:] = True
        tour.counts[WAITING] = len(start)
        self._current = self.costs.length(start)
        self._keep_if_best()

    @property
    def latest(self) -> Ints:
        """The tour that the search has reached since its restart."""
        return self._array.order.copy()

    def fresh_seed(self) -> int:
        """It follows from the first seed and the kicks so far."""
        return int(self._array.counts[RANDOM]) % 2**63

    def meets(self, bound: int) -> bool:
        return bound >= self.costs.proof(self.length)

    def run(self, work: float, deadline: Deadline, bound: int) -> None:
        """Search for this much work, or until the bound proves the tour."""
        while work > 0 and not self.meets(bound) and not deadline.expired():
            portion = int(min(work, _WORK_PER_CALL) * _STEPS_PER_WORK) + 1
            gain, kicks = _kick_and_repair(self.graph, self._array, self._active, portion)
            self._current -= gain
            self.kicks += kicks
            self._keep_if_best()
            done = int(self._array.counts[WORK]) / _STEPS_PER_WORK
            deadline.spend(done)
            work -= done

    def _keep_if_best(self) -> None:
        if self._current < self.length:
            self.tour, self.length = self._array.order.copy(), self._current
