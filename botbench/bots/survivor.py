"""Our maze bot: it takes medkits in the order that its solver finds best for its health."""

from collections import deque
from collections.abc import Iterable
from math import inf

import numpy as np

from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint
from botbench.adapters.survival import SurvivalTask
from botbench.bots.follower import LATE
from botbench.bots.planner import PlannerBot
from botbench.bots.walker import Navigator, Walker, nearest_node
from botbench.core.known_map import KnownMap
from botbench.core.rules import RESPAWN_SECONDS
from botbench.core.survival import Pickup
from botbench.sim.protocol import Bot, Command, Observation, Point

LOOKAHEAD_SECONDS = 150
"""Each plan is to last this much longer than the health that the bot has."""
TRUSTED = 15
"""It plans again after this many pickups, long before the plan's own end can mislead it."""
TOLERANCE = 8
"""Or once it has this much less health than planned."""
CLEARANCES = (128.0, inf)
"""How closely it cuts corners, until it meets a wall. After the last it keeps to the nav graph."""


class Survivor:
    """Where there are flags, staying alive is a detour problem, and it plays as `planner`."""

    kinds = ("detour", "survival")

    def __init__(self, planner: Planner | None = None, cut_corners: bool = True) -> None:
        self._planner, self._cut_corners = planner, cut_corners

    def start(self, known_map: KnownMap, seed: int) -> None:
        self._bot = self.bot_for(known_map)
        self._bot.start(known_map, seed)

    def bot_for(self, known: KnownMap) -> Bot:
        if known.flags:
            return PlannerBot(self._planner)
        return Forager(self._planner or Planner(), self._cut_corners)

    def act(self, observation: Observation) -> Command | Iterable[Command] | None:
        return self._bot.act(observation)

    @property
    def planned_route(self) -> list[Point]:
        return getattr(self._bot, "planned_route", [])


class Forager(Walker):
    """Each route leads to the next medkit of the schedule."""

    def __init__(self, planner: Planner, cut_corners: bool) -> None:
        self._planner, self._clearances = planner, deque(CLEARANCES if cut_corners else ())

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._has_given_up = False
        self._back_at = np.full(len(known_map.items), -inf)
        self._task: SurvivalTask | None = None
        self._schedule: deque[Pickup] = deque()
        self._goal: int | None = None

    def changes_its_mind(self, observation: Observation) -> bool:
        changed = False
        for event in observation.events:
            if event.kind == "picked_up" and event.item is not None:
                changed |= self._note_pickup(event.item, event.time, observation.health)
            elif event.kind == "spawned":
                self._task, self._has_given_up, changed = None, False, True
            elif event.kind in ("bumped", "fell") and self._blames_a_shortcut(observation):
                self._task, changed = None, True
                self._clearances.popleft()
        if changed:
            self._goal = None
        return changed

    def next_route(self, observation: Observation) -> list[Waypoint]:
        if not self.known.drain or self._has_given_up:
            return []
        if self._goal is not None:
            if observation.time <= self._back_at[self._goal] + LATE:
                return []
            self._note_pickup(self._goal, observation.time, health=0)  # Somebody else has it.
        task = self._task or self._survey(observation.position)
        if not self._schedule:
            self._schedule.extend(self._plan(task, observation)[:TRUSTED])
        if not self._schedule:
            self._has_given_up = True
            return []
        self._goal = task.medkits[self._schedule[0].medkit]
        item = self.known.items[self._goal]
        route = self._navigator.route(observation.position, item.node)
        return [*route, Waypoint(item.position, item.node)]

    def _plan(self, task: SurvivalTask, observation: Observation) -> list[Pickup]:
        node, health = nearest_node(task.known, observation.position), observation.health
        horizon = health / self.known.drain + LOOKAHEAD_SECONDS
        problem = task.problem(node, health, self._back_at - observation.time, horizon)
        if not self._planner.solves(problem.kind):  # It was chosen for levels with flags.
            self._planner = Planner()
        return problem.pickups(self._planner.plan_or_none(problem, self.seed) or [])

    def _blames_a_shortcut(self, observation: Observation) -> bool:
        """A lift may leave just as the bot steps onto it."""
        node = nearest_node(self.known, observation.position)
        at_a_lift = any(node in lift.nodes for lift in self.known.lifts)
        return bool(self._task and self._clearances) and not at_a_lift

    def _survey(self, position: Point) -> SurvivalTask:
        clearance = next(iter(self._clearances), None)
        self._task = SurvivalTask(self.known, nearest_node(self.known, position), clearance)
        self._navigator = Navigator(self._task.known, self._task.costs)
        self._schedule.clear()
        return self._task

    def _note_pickup(self, item: int, time: float, health: int) -> bool:
        """Whether it matters to the schedule."""
        self._back_at[item] = time + RESPAWN_SECONDS
        if not self._task or not self._schedule or item not in self._task.medkits:
            return False
        planned = self._schedule.popleft()
        if self._task.medkits[planned.medkit] != item or health < planned.health - TOLERANCE:
            self._schedule.clear()
        return True
