"""What can be told about a tour problem without a search."""

import math

import numpy as np
from numpy.typing import NDArray

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Deadline

_UNCHECKED_STEPS = 64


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
    return tour + np.flatnonzero(closed == 0).tolist()


def cut_off_city(paths: NDArray[np.bool_]) -> tuple[int, int] | None:
    """Two cities such that no way leads from the first to the second, if there are any."""
    for city in np.flatnonzero(~_reached(paths))[:1]:
        return 0, int(city)
    for city in np.flatnonzero(~_reached(paths.T))[:1]:
        return int(city), 0
    return None


def _reached(paths: NDArray[np.bool_]) -> NDArray[np.bool_]:
    reached = np.zeros(len(paths), bool)
    reached[0] = True
    frontier = reached.copy()
    while frontier.any() and not reached.all():
        frontier = paths[frontier].any(axis=0) & ~reached
        reached |= frontier
    return reached
