"""python-tsp: its dynamic programme when that fits the time, else its Lin-Kernighan searches."""

import random
from contextlib import suppress
from importlib import import_module
from typing import Any, ClassVar

from botbench.core.tour import TourProblem
from botbench.planning.backends.peer import Peer
from botbench.planning.protocol import Answer, Deadline, Scope
from botbench.planning.solvers.tours import Costs, Found, Offer, solve_tour

_MOST_CITIES_FOR_DP = 18
"""Its table then takes about a gigabyte."""
_SECONDS_PER_DP_STEP = 1.5e-6
_RESTARTS_PER_CITY = 20
_LOOKUPS_PER_CLOCK_CHECK = 4096


class PythonTsp(Peer):
    kinds: ClassVar = {"tour"}
    package = "python-tsp"
    proves_optimality = True
    scope = Scope.SPECIALISED

    def warm_up(self, kind: str) -> None:
        import_module("python_tsp.heuristics")

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        def search(costs: Costs, offer: Offer) -> Found:
            if _dp_fits(len(costs.matrix), deadline.remaining()):
                return _exact(costs)
            return _heuristic(costs, offer, deadline, seed)

        # Whole numbers also keep its searches from cycling on rounding errors.
        largest = 2**60 // max(1, len(problem.distances))
        return solve_tour(problem, deadline, search, largest=largest, anytime=True)


def _dp_fits(size: int, seconds: float) -> bool:
    if size > _MOST_CITIES_FOR_DP:
        return False
    return (size - 1) * (size - 2) * 2 ** (size - 3) * _SECONDS_PER_DP_STEP < seconds


def _exact(costs: Costs) -> Found:
    from python_tsp.exact import solve_tsp_dynamic_programming

    tour, length = solve_tsp_dynamic_programming(costs.matrix)
    return Found(tour, int(length))


def _heuristic(costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
    from python_tsp.heuristics import solve_tsp_lin_kernighan, solve_tsp_record_to_record

    random.seed(seed)  # The library draws from the global generator.
    matrix = _WatchedMatrix(costs, offer, deadline)
    with suppress(TimeoutError):
        tour, _ = solve_tsp_lin_kernighan(matrix, x0=costs.start)
        solve_tsp_record_to_record(matrix, tour, max_iterations=_RESTARTS_PER_CITY * len(tour))
    return Found()


class _WatchedMatrix:
    """These searches have no time limit and no callback, but they look everything up here.

    So a lookup can stop them, and a lookup of all legs at once shows each tour that they hold.
    """

    def __init__(self, costs: Costs, offer: Offer, deadline: Deadline) -> None:
        self.shape = costs.matrix.shape
        self._matrix, self._offer, self._deadline = costs.matrix, offer, deadline
        self._shortest, self._lookups = costs.length(costs.start), 0

    def __getitem__(self, key: tuple[Any, Any]) -> Any:
        self._lookups += 1
        if self._lookups % _LOOKUPS_PER_CLOCK_CHECK == 0 and self._deadline.remaining() == 0:
            raise TimeoutError
        if type(key[0]) is not list:
            return self._matrix.item(key)
        legs = self._matrix[key]
        if legs.sum() < self._shortest:
            self._shortest = legs.sum()
            self._offer(Found(_tour(dict(zip(*key, strict=True)))))
        return legs


def _tour(following: dict[int, int]) -> list[int]:
    tour = [0]
    while city := following[tour[-1]]:
        tour.append(city)
    return tour
