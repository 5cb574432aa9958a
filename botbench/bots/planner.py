"""The thesis's water bot (5.3.1): it plans the detours that get it to the flag and back alive."""

from math import dist

from botbench.adapters.detours import check_graph, detour_task
from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint
from botbench.bots.follower import NEAR
from botbench.bots.walker import Walker, flag_node, nearest_node
from botbench.core.known_map import KnownMap
from botbench.core.rules import FULL_HEALTH
from botbench.sim.protocol import Command, Observation, Respawn, Stop


class PlannerBot(Walker):
    """Medkits that it has taken count as present, because it can wait for them."""

    kinds = ("detour",)
    careful = True

    def __init__(self, planner: Planner | None = None, graph: str = "contracted") -> None:
        check_graph(graph)
        self._planner, self._graph = planner or Planner(), graph

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._routes: dict[tuple[int, int, int, bool], list[Waypoint]] = {}

    def next_route(self, observation: Observation) -> list[Waypoint]:
        if not self.known.flags:
            return []
        node = nearest_node(self.known, observation.position)
        health = observation.health
        if dist(observation.position, self.known.points[node]) > 2 * NEAR:
            health -= int(self.known.hazards.max(initial=0))  # Getting there may cost a hit.
        situation = (observation.team, node, max(health, 1), observation.has_flag)
        if situation not in self._routes:
            self._routes[situation] = self._plan(*situation)
        return self._routes[situation]

    def without_a_route(self, observation: Observation) -> Command | None:
        """A bot that is as good as new gains nothing by starting again."""
        hurt = observation.health < FULL_HEALTH - self.known.drain
        return Respawn() if self.known.flags and (hurt or observation.has_flag) else Stop()

    def _plan(self, team: int, node: int, health: int, has_flag: bool) -> list[Waypoint]:
        task = detour_task(
            self.known, self._graph, team=team, start=node, health=health, has_flag=has_flag
        )
        if has_flag and node == flag_node(self.known, team):
            return task.route([])  # Its own flag is away, and it can only wait.
        plan = self._planner.plan_or_none(task.problem, self.seed)
        return [] if plan is None else task.route(plan)
