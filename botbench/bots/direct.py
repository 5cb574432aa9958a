"""A baseline: the shortest path to the flag and back, whatever it costs."""

from botbench.adapters.route import Waypoint
from botbench.bots.navigation import Navigator, flag_node
from botbench.bots.walker import Walker
from botbench.core.known_map import KnownMap
from botbench.sim.protocol import Observation


class Direct(Walker):
    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self.navigator = Navigator(known_map)

    def changes_its_mind(self, observation: Observation) -> bool:
        return any(e.kind in ("spawned", "took_flag", "captured") for e in observation.events)

    def next_route(self, observation: Observation) -> list[Waypoint]:
        if not self.known.flags:
            return []
        return self.navigator.route(observation.position, self.flag_to_reach(observation))

    def flag_to_reach(self, observation: Observation) -> int:
        team = observation.team if observation.has_flag else 1 - observation.team
        return flag_node(self.known, team)
