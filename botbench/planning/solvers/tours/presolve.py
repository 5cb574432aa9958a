"""What can be told about a tour problem without a search."""

import math

import numpy as np
from numpy.typing import NDArray

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours.costs import OutOfTime

_UNCHECKED_STEPS = 64
_UNCHECKED_SWAPS = 4


def nearest_neighbour_tour(problem: TourProblem, deadline: Deadline) -> list[int]:
    """It may use a missing path. When time or paths run out, the rest follow in their order."""
    size = len(problem.distances)
    closed = np.zeros(size)
    tour = [0]
    closed[0] = math.inf
    while len(tour) < size and (len(tour) < _UNCHECKED_STEPS or not deadline.expired()):
        deadline.spend(2 + size / 1000)
        nearest = int((problem.distances[tour[-1]] + closed).argmin())
        if closed[nearest]:
            nearest = int(closed.argmin())
        tour.append(nearest)
        closed[nearest] = math.inf
    return _mended(problem.distances, np.append(tour, np.flatnonzero(closed == 0)), deadline)


def _mended(
    distances: NDArray[np.float64], tour: NDArray[np.int64], deadline: Deadline
) -> list[int]:
    """Swap the city before each missing path with one far from it on the tour, where that helps.

    The last legs are left no choice, and a large problem may have no time for another search.
    """
    gaps = np.flatnonzero(distances[tour, np.roll(tour, -1)] == math.inf)
    for steps, gap in enumerate(gaps):
        if steps >= _UNCHECKED_SWAPS and deadline.expired():
            break
        deadline.spend(20 + len(tour) / 20)
        ring = np.roll(tour, -gap)
        city, before, others, after = ring[0], ring[1:-2], ring[2:-1], ring[3:]
        legs = distances[ring[-1], others] + distances[others, ring[1]]
        legs += distances[before, city] + distances[city, after]
        if (legs < math.inf).any():
            places = np.array([gap, (gap + 2 + legs.argmin()) % len(tour)])
            tour[places] = tour[places[::-1]]
    return list(map(int, np.roll(tour, -tour.argmin())))


def cut_off_city(problem: TourProblem, deadline: Deadline) -> str | None:
    """A sentence about a city that cannot be reached from another, if there is one."""
    for city in _unreached(problem.distances, deadline)[:1]:
        return f"{problem.name(city)} cannot be reached from {problem.name(0)}"
    for city in _unreached(problem.distances.T, deadline)[:1]:
        return f"{problem.name(0)} cannot be reached from {problem.name(city)}"
    return None


def _unreached(distances: NDArray[np.float64], deadline: Deadline) -> list[int]:
    reached, unreached = [0], np.arange(1, len(distances))
    for steps, city in enumerate(reached):
        if len(unreached) == 0:
            break
        if steps >= _UNCHECKED_STEPS and deadline.expired():
            raise OutOfTime
        deadline.spend(4 + len(unreached) / 200)
        joined = distances[city, unreached] < math.inf
        reached += unreached[joined].tolist()
        unreached = unreached[~joined]
    return list(map(int, unreached))
