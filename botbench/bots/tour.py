"""The thesis's maze bot (5.1.1): round and round the shortest tour of the medkits."""

import numpy as np

from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint
from botbench.adapters.tours import tour_task
from botbench.bots.navigation import Navigator
from botbench.bots.plans import plan_or_none
from botbench.bots.walker import Walker
from botbench.core.known_map import KnownMap
from botbench.sim.protocol import Observation


class Tour(Walker):
    kinds = ("tour",)

    def __init__(self, planner: Planner | None = None) -> None:
        self._planner = planner or Planner()

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._navigator = Navigator(known_map)
        self._cycle: list[Waypoint] = []
        self._stops: list[int] = []
        if any(item.kind == "health_pack" for item in known_map.items):
            task = tour_task(known_map)
            lap = task.route(plan_or_none(self._planner, task.problem, seed) or [])
            self._cycle = lap[:-1]
            self._stops = [i for i, waypoint in enumerate(self._cycle) if waypoint.item is not None]

    def next_route(self, observation: Observation) -> list[Waypoint]:
        """To the nearest medkit, where the laps begin."""
        if not self._cycle:
            return []
        distances = self._navigator.distances(observation.position)
        first = min(self._stops, key=lambda stop: distances[self._cycle[stop].node])
        if np.isinf(distances[self._cycle[first].node]):
            return []
        approach = self._navigator.route(observation.position, self._cycle[first].node)
        self.lap = self._cycle[first:] + self._cycle[: first + 1]
        return [*approach, self._cycle[first]]
