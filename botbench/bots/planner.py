"""The thesis's water bot (5.3.1): it plans the detours that get it to the flag and back alive.

The detour problem knows no clock, but in the game a medkit stays away for 30 s. So the bot asks
its solver for several plans, times them, and follows the one after which the next run ends soonest.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from math import dist, inf
from typing import NamedTuple

import numpy as np

from botbench.adapters.detours import DetourTask, check_graph, detour_task
from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint, walk
from botbench.bots.follower import NEAR
from botbench.bots.walker import Walker, flag_node, nearest_node
from botbench.core.detour import DetourProblem, Step
from botbench.core.known_map import KnownMap
from botbench.core.rules import FULL_HEALTH, RESPAWN_SECONDS, RUN_SPEED
from botbench.sim.protocol import Command, Observation, Respawn, Stop

MOST_VARIANTS = 24
MOST_MEDKITS_FOR_VARIANTS = 64
"""On a larger level a run takes so long that nearly every medkit is back in time."""
TAKE_SECONDS = 1.0
RESPAWN_LOSS = 1.0
"""The seconds that starting again takes, with the way from a spare start."""

Plan = list[Step]


class TimedRun(NamedTuple):
    end: float
    plan: Plan
    health: int
    back_at: dict[int, float]
    """When each item that was taken returns."""


class TimedPlans:
    """The plans for one situation, and how long each would take."""

    def __init__(self, task: DetourTask, plans: list[Plan]) -> None:
        self.task = task
        self._medkits = [(node, heal) for node, heal in task.problem.medkits.tolist()]
        self._equals: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        for medkit, item in enumerate(task.items.tolist()):
            self._equals[self._medkits[medkit]].append((medkit, item))
        self._plans = [(plan, self._health_needed(plan)) for plan in plans]

    def timed(self, health: int, now: float, back_at: dict[int, float]) -> list[TimedRun]:
        """Those that a bot with this health survives."""
        return [
            self._run(zip(plan, needed[1:], strict=True), health, now, dict(back_at))
            for plan, needed in self._plans
            if health >= needed[0]
        ]

    def _health_needed(self, plan: Plan) -> list[int]:
        """Before each step, and after the last."""
        needed = [1]
        for action, *what in reversed(plan):
            damage = self.task.problem.edges.item(what[0], 3) if action == "move" else 0
            heal = self._medkits[what[0]][1] if action == "take" else 0
            needed.append(max(needed[-1] + damage - heal, 1))
        return needed[::-1]

    def _run(
        self, steps: Iterable[tuple[Step, int]], health: int, now: float, back_at: dict[int, float]
    ) -> TimedRun:
        """Leave a medkit that is not needed. Of equal ones in a place, take the first to return."""
        problem, done = self.task.problem, []
        for step, needed in steps:
            if step[0] != "take":
                length, damage = (
                    problem.edges[step[1], 2:].tolist() if step[0] == "move" else (0, 0)
                )
                now, health = now + length / RUN_SPEED, health - damage
                done.append(step)
            elif health < needed:
                node, heal = self._medkits[step[1]]
                medkit, item = min(self._equals[node, heal], key=lambda m: back_at.get(m[1], 0))
                now = max(now, back_at.get(item, 0)) + TAKE_SECONDS
                health, back_at[item] = (
                    min(health + heal, problem.max_health),
                    now + RESPAWN_SECONDS,
                )
                done.append(["take", medkit])
        return TimedRun(now, done, health, back_at)


class PlannerBot(Walker):
    """Medkits that it has taken count as present, because it can wait for them."""

    kinds = ("detour",)
    careful = True

    def __init__(self, planner: Planner | None = None, graph: str = "contracted") -> None:
        check_graph(graph)
        self._planner, self._graph = planner or Planner(), graph

    def start(self, known_map: KnownMap, seed: int) -> None:
        super().start(known_map, seed)
        self._by_situation: dict[tuple[int, int, int, bool], TimedPlans] = {}
        self._fresh: TimedPlans | None = None
        """For a new life. A team's starts lie so close together that any one serves."""
        self._back_at: dict[int, float] = {}

    def act(self, observation: Observation) -> Command | None:
        for event in observation.events:
            if event.kind == "picked_up" and event.item is not None:
                self._back_at[event.item] = event.time + RESPAWN_SECONDS
        return super().act(observation)

    def next_route(self, observation: Observation) -> list[Waypoint]:
        if not self.known.flags:
            return []
        team, now, health = observation.team, observation.time, observation.health
        node, home = nearest_node(self.known, observation.position), flag_node(self.known, team)
        if dist(observation.position, self.known.points[node]) > 2 * NEAR:
            health -= int(self.known.hazards.max(initial=0))  # Getting there may cost a hit.
        if observation.has_flag and node == home:
            return walk(self.known, [home])  # Its own flag is away, and it can only wait.
        options = self._plans_for(team, node, max(health, 1), observation.has_flag)
        if health == FULL_HEALTH and not observation.has_flag:
            self._fresh = options
        runs = options.timed(options.task.problem.health, now, self._back_at)
        if not runs:
            return []
        best = min(runs, key=self._ends)
        if self._fresh and node == home and self._is_hurt(observation):
            anew = self._fresh.timed(FULL_HEALTH, now + RESPAWN_LOSS, self._back_at)
            if anew and min(map(self._ends, anew)) < self._ends(best):
                return []
        return _from_medkit_to_medkit(options.task.route(best.plan))

    def _ends(self, run: TimedRun) -> tuple[float, float]:
        """When the next run can end, with or without a respawn between, and when this one does."""
        later = []
        if self._fresh:
            later += self._fresh.timed(run.health, run.end, run.back_at)
            later += self._fresh.timed(FULL_HEALTH, run.end + RESPAWN_LOSS, run.back_at)
        return min((each.end for each in later), default=inf), run.end

    def without_a_route(self, observation: Observation) -> Command | None:
        """A bot that is as good as new gains nothing by starting again."""
        gains = self._is_hurt(observation) or observation.has_flag
        return Respawn() if self.known.flags and gains else Stop()

    def _is_hurt(self, observation: Observation) -> bool:
        return observation.health < FULL_HEALTH - self.known.drain

    def _plans_for(self, team: int, node: int, health: int, has_flag: bool) -> TimedPlans:
        situation = (team, node, health, has_flag)
        if situation not in self._by_situation:
            task = detour_task(
                self.known, self._graph, team=team, start=node, health=health, has_flag=has_flag
            )
            plan = self._planner.plan_or_none(task.problem, self.seed)
            plans = [] if plan is None else self._with_variants(task.problem, plan)
            self._by_situation[situation] = TimedPlans(task, plans)
        return self._by_situation[situation]

    def _with_variants(self, problem: DetourProblem, plan: Plan) -> list[Plan]:
        """The plan, and the cheapest ones without one or more stops, the fewest left out first."""
        plans = [plan]
        if problem.has_flag or len(problem.medkits) > MOST_MEDKITS_FOR_VARIANTS:
            return plans
        legs, left_out = _with_legs_apart(problem), [frozenset[int]()]
        nodes, heals = legs.medkits.T
        for stops in islice(left_out, MOST_VARIANTS):
            medkits = np.column_stack([nodes, heals * ~np.isin(nodes, list(stops))])
            variant = replace(legs, medkits=medkits)
            steps = self._planner.plan_briefly(variant, self.seed, 0.5 / MOST_VARIANTS) or []
            more = (stops | {nodes.item(step[1])} for step in steps if step[0] == "take")
            left_out += [each for each in dict.fromkeys(more) if each not in left_out]
            if steps and (joined := _with_legs_joined(problem, steps)) not in plans:
                plans.append(joined)
        return plans


def _from_medkit_to_medkit(route: list[Waypoint]) -> list[Waypoint]:
    """Without the step back to the nav point between two medkits that lie beside it."""
    return [
        waypoint
        for before, waypoint, after in zip(
            [route[0], *route], route, [*route[1:], route[-1]], strict=False
        )
        if waypoint.item is not None
        or waypoint.flag
        or None in (before.item, after.item)
        or before.node != after.node
    ]


def _with_legs_apart(problem: DetourProblem) -> DetourProblem:
    """The way home runs on a copy of the graph, so that a stop can be left out of one leg alone."""
    count, edges, medkits = problem.node_count, problem.edges, problem.medkits
    to_the_copy = (problem.flag, problem.flag + count, 0, 0)
    return replace(
        problem,
        home=problem.home + count,
        edges=np.vstack([edges, edges + np.array([count, count, 0, 0]), to_the_copy]),
        medkits=np.vstack([medkits, medkits + np.array([count, 0])]),
    )


def _with_legs_joined(problem: DetourProblem, plan: Plan) -> Plan:
    counts = {"move": len(problem.edges), "take": len(problem.medkits)}
    return [
        [step[0], step[1] % counts[step[0]]] if step[0] in counts else step
        for step in plan
        if step != ["move", 2 * counts["move"]]
    ]
