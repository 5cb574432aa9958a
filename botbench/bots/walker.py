"""What the bots that run along the nav graph have in common."""

from collections.abc import Sequence

from botbench.adapters.route import Waypoint
from botbench.bots.follower import Follower
from botbench.core.known_map import KnownMap
from botbench.sim.protocol import Command, Observation, Point, Stop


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
