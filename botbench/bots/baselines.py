"""Two simple bots for the others to be measured against."""

import numpy as np

from botbench.adapters.route import Waypoint
from botbench.bots.walker import Navigator, Walker, flag_node
from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.rules import RESPAWN_SECONDS, RUN_SPEED
from botbench.sim.protocol import Observation


class Direct(Walker):
    """Takes the shortest path to the flag and back, whatever it costs."""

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


class Nearest(Direct):
    """Goes for the nearest medkit. With a flag to fetch, only when `low` and if it is nearer."""

    def __init__(self, low: int = 50) -> None:
        if not isinstance(low, int | float):
            raise InputError(f"low must be a number, not {low!r}")
        self._low = low

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._nodes = np.array([item.node for item in known_map.items], np.int64)
        self._back_at = np.where([i.kind == "health_pack" for i in known_map.items], 0.0, np.inf)
        self._goal: int | None = None

    def changes_its_mind(self, observation: Observation) -> bool:
        for event in observation.events:
            if event.kind == "picked_up" and event.item is not None:
                self._cross_off(event.item, event.time)
        if observation.happened("spawned"):
            self._goal = None
        turned_low = self._goal is None and observation.health < self._low
        return turned_low or super().changes_its_mind(observation)

    def next_route(self, observation: Observation) -> list[Waypoint]:
        if self._goal is not None:
            self._cross_off(self._goal, observation.time)
        needs_one = not self.known.flags or observation.health < self._low
        self._goal = self._soonest_medkit(observation) if needs_one else None
        if self._goal is None:
            return super().next_route(observation)
        item = self.known.items[self._goal]
        route = self.navigator.route(observation.position, item.node)
        if route[-1].position == item.position:
            route.pop()
        return [*route, Waypoint(item.position, item.node, self._goal)]

    def _cross_off(self, item: int, now: float) -> None:
        if self._back_at[item] <= now:
            self._back_at[item] = now + RESPAWN_SECONDS

    def _soonest_medkit(self, observation: Observation) -> int | None:
        """One that it has taken is as far away as the time until it returns."""
        running = self.navigator.distances(observation.position) / RUN_SPEED
        seconds = np.maximum(running[self._nodes], self._back_at - observation.time)
        to_the_flag = running[self.flag_to_reach(observation)] if self.known.flags else np.inf
        return int(seconds.argmin()) if (seconds < to_the_flag).any() else None
