"""What the bots that run along the nav graph have in common."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from botbench.adapters.route import Waypoint, walk
from botbench.bots.follower import Follower, is_on_leg
from botbench.core.known_map import KnownMap
from botbench.navigation.paths import Paths
from botbench.sim.protocol import Command, Observation, Point, Stop

HEIGHT_WEIGHT = np.array([1.0, 1.0, 10.0])
"""A nav point on another floor is never the nearest."""


def nearest_node(known: KnownMap, position: Point) -> int:
    return int(np.square((known.points - position) * HEIGHT_WEIGHT).sum(axis=1).argmin())


def flag_node(known: KnownMap, team: int) -> int:
    return next(flag.node for flag in known.flags if flag.team == team)


class Navigator:
    def __init__(
        self, known: KnownMap, costs: NDArray[np.float64] | None = None, paths: Paths | None = None
    ) -> None:
        self.known, self.paths = known, paths or Paths(known, costs)

    def distances(self, position: Point) -> NDArray[np.float64]:
        """To every nav point."""
        return self.paths.from_node(nearest_node(self.known, position))

    def route(self, position: Point, node: int) -> list[Waypoint]:
        """Empty if there is no path."""
        route = walk(self.known, self.paths.path(nearest_node(self.known, position), node) or [])
        if len(route) > 1 and is_on_leg(position, route[0].position, route[1].position):
            return route[1:]
        return route


class Walker:
    """Follows one route after another. A subclass says where to go in `next_route`."""

    careful = False
    lap: Sequence[Waypoint] = ()
    """What to run again and again after the route."""

    def start(self, known_map: KnownMap, seed: int) -> None:
        self.known, self.seed = known_map, seed
        self.follower = Follower(known_map, self.careful)

    @property
    def planned_route(self) -> list[Point]:
        return self.follower.planned_route

    def act(self, observation: Observation) -> Command | None:
        follower = self.follower
        if observation.events and self.changes_its_mind(observation):
            follower.follow([])
        move = follower.steer(observation)
        if not follower.done:
            return move
        route = self.next_route(observation)
        if not route:
            return self.without_a_route(observation)
        follower.follow(route, self.lap)
        return follower.steer(observation._replace(events=()))

    def changes_its_mind(self, observation: Observation) -> bool:
        """Whether to drop the route. Asked whenever something has happened."""
        return observation.happened("spawned")

    def next_route(self, observation: Observation) -> list[Waypoint]:
        raise NotImplementedError

    def without_a_route(self, observation: Observation) -> Command | None:
        return Stop()
