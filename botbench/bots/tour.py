"""The thesis's maze bot (5.1.1): round and round the shortest tour of the medkits."""

import numpy as np

from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint
from botbench.adapters.tours import tour_task
from botbench.bots.walker import Navigator, Walker
from botbench.core.known_map import KnownMap
from botbench.sim.protocol import Observation, Point


class Tour(Walker):
    kinds = ("tour",)

    def __init__(self, planner: Planner | None = None) -> None:
        self._planner = planner or Planner()

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._cycle: list[Waypoint] = []
        self._stops: list[int] = []
        self._ways_in: dict[Point, tuple[list[Waypoint], list[Waypoint]]] = {}
        if any(item.kind == "health_pack" for item in known_map.items):
            task = tour_task(known_map)
            self._navigator = Navigator(known_map, paths=task.paths)
            lap = task.route(self._planner.plan_or_none(task.problem, seed) or [])
            self._cycle = lap[:-1]
            self._stops = [i for i, waypoint in enumerate(self._cycle) if waypoint.item is not None]

    @property
    def idle_until(self) -> float:
        return self.follower.due

    def next_route(self, observation: Observation) -> list[Waypoint]:
        here = observation.position
        if here not in self._ways_in:
            self._ways_in[here] = self._way_in(here)
        route, self.lap = self._ways_in[here]
        return route

    def _way_in(self, position: Point) -> tuple[list[Waypoint], list[Waypoint]]:
        """The route to the nearest medkit, and the lap from there."""
        if not self._stops:
            return [], []
        cycle, distances = self._cycle, self._navigator.distances(position)
        first = min(self._stops, key=lambda stop: distances[cycle[stop].node])
        if np.isinf(distances[cycle[first].node]):
            return [], []
        approach = self._navigator.route(position, cycle[first].node)
        return [*approach, cycle[first]], cycle[first:] + cycle[: first + 1]
