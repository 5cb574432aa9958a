"""Shortest routes from wherever a bot stands."""

import numpy as np
from numpy.typing import NDArray

from botbench.adapters.route import Waypoint, walk
from botbench.bots.legs import is_on_leg
from botbench.core.known_map import KnownMap
from botbench.navigation.paths import Paths
from botbench.sim.protocol import Point

HEIGHT_WEIGHT = np.array([1.0, 1.0, 10.0])
"""A nav point on another floor is never the nearest."""


def nearest_node(known: KnownMap, position: Point) -> int:
    return int(np.square((known.points - position) * HEIGHT_WEIGHT).sum(axis=1).argmin())


def flag_node(known: KnownMap, team: int) -> int:
    return next(flag.node for flag in known.flags if flag.team == team)


class Navigator:
    def __init__(self, known: KnownMap, costs: NDArray[np.float64] | None = None) -> None:
        self.known, self.paths = known, Paths(known, costs)

    def distances(self, position: Point) -> NDArray[np.float64]:
        """To every nav point."""
        return self.paths.from_node(nearest_node(self.known, position))

    def route(self, position: Point, node: int) -> list[Waypoint]:
        """Empty if there is no path."""
        route = walk(self.known, self.paths.path(nearest_node(self.known, position), node) or [])
        if len(route) > 1 and is_on_leg(position, route[0].position, route[1].position):
            return route[1:]
        return route
