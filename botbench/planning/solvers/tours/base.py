"""The frame around every tour search: tiny and hopeless problems, integers, and what to claim."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from botbench.core.tour import MAX_DISTANCE, TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.tours.costs import TOLERANCE, Costs, OutOfTime, Tour, integer_costs
from botbench.planning.solvers.tours.presolve import cut_off_city, nearest_neighbour_tour

_NO_TOUR = "no closed tour visits every city exactly once"


@dataclass(frozen=True)
class Found:
    """What a search has to show, in the units of its `Costs`."""

    tour: Tour | None = None
    bound: int | None = None
    """A proven lower bound: the tour's length if it is the best, `missing` if there is none."""
    stats: dict[str, Any] = field(default_factory=dict)


Offer = Callable[[Found], None]
Search = Callable[[Costs, Offer], Found]


def solve_tour(
    problem: TourProblem,
    deadline: Deadline,
    search: Search,
    *,
    largest: int = 2**62,
    anytime: bool = False,
) -> Answer:
    """Run `search(costs, offer)` on integer costs up to `largest`, and claim what it has shown.

    With `anytime`, the nearest-neighbour tour counts as the solver's own first answer.
    """
    if len(problem.distances) <= 3:
        return _settle_tiny(problem, deadline)
    best = _Best(problem, deadline)
    start = nearest_neighbour_tour(problem, deadline)
    if anytime:
        best.bound = 0
        best.offer(Found(start))
    try:
        if problem.length(start) == math.inf and (reason := cut_off_city(problem, deadline)):
            return Answer("unsolvable", message=reason)
        while True:
            cap = min(problem.length(start), MAX_DISTANCE)
            best.costs = integer_costs(problem.distances, start, cap, largest, deadline)
            best.take(search(best.costs, best.offer))
            if best.tour is None or not best.rounding_hides_the_optimum():
                break
            start = best.tour
    except OutOfTime:
        pass
    return best.answer()


def _settle_tiny(problem: TourProblem, deadline: Deadline) -> Answer:
    cities = list(range(len(problem.distances)))
    tour = min(cities, cities[:1] + cities[:0:-1], key=problem.length)
    if problem.length(tour) == math.inf:
        return Answer("unsolvable", message=cut_off_city(problem, deadline) or _NO_TOUR)
    return Answer("optimal", tour, problem.length(tour))


class _Best:
    """The best tour and bound so far, in the problem's own distances."""

    def __init__(self, problem: TourProblem, deadline: Deadline) -> None:
        self.problem, self.deadline = problem, deadline
        self.costs: Costs
        self.tour: list[int] | None = None
        self.length = math.inf
        self.bound: float | None = None
        self.proved = self.hopeless = False
        self.stats: dict[str, Any] = {}

    def offer(self, found: Found) -> None:
        before = self.length, self.bound
        self.take(found)
        if (self.length, self.bound) != before:
            self.deadline.offer(self.tour, self.bound)

    def take(self, found: Found) -> None:
        self.stats |= found.stats
        if found.tour is not None and (length := self.problem.length(found.tour)) < self.length:
            self.tour, self.length = np.asarray(found.tour).tolist(), length
        if found.bound is not None:
            self._take_bound(int(found.bound))

    def _take_bound(self, units: int) -> None:
        costs = self.costs
        if costs.missing is not None and units >= costs.missing:
            self.hopeless = True
            return
        least = costs.distance(max(units, 0))
        self.bound = max(self.bound or 0, math.ceil(least) if costs.strict else _float_below(least))
        if self.length < math.inf:
            self.proved |= self.length <= least * (1 if costs.strict else 1 + TOLERANCE)

    def rounding_hides_the_optimum(self) -> bool:
        """Whether huge distances, now known to be useless, made the integers too coarse."""
        costs = self.costs
        if self.proved or costs.exact or self.deadline.expired():
            return False
        return 2 * self.length < costs.base + costs.longest * costs.step

    def answer(self) -> Answer:
        if self.tour is not None and self.proved:
            return Answer("optimal", self.tour, self.length, stats=self.stats)
        if self.tour is not None:
            return Answer("feasible", self.tour, self.bound, stats=self.stats)
        if self.hopeless:
            return Answer("unsolvable", message=_NO_TOUR, stats=self.stats)
        if self.deadline.expired():
            return Answer("timeout", bound=self.bound, stats=self.stats)
        message = "found no tour that avoids the missing paths"
        return Answer("gave_up", bound=self.bound, message=message, stats=self.stats)


def _float_below(value: Fraction) -> float:
    nearest = float(value)
    return nearest if nearest <= value else math.nextafter(nearest, 0)
