"""Our lava bot: it measures the physics on the spot, and then works out every jump."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import islice
from math import inf

import numpy as np

from botbench.adapters.planner import Planner
from botbench.adapters.survival import MOST_MEDKITS
from botbench.bots.flight import JumpTable, Steps, measure, run_to, run_up_start, stands_at
from botbench.bots.interval import LAVA_SECONDS
from botbench.bots.islands import Hop, JumpGraph, Way, island_at, top_centres
from botbench.bots.survivor import LOOKAHEAD_SECONDS, TRUSTED, Survivor
from botbench.core.errors import IllegalPlan
from botbench.core.known_map import KnownMap
from botbench.core.rules import BODY_RADIUS, HEALS, HEALS_UP_TO, RESPAWN_SECONDS
from botbench.core.survival import SurvivalProblem
from botbench.sim.observer import islands_under
from botbench.sim.protocol import Bot, Command, Move, Observation, Point, Respawn, Stop

LEAST_SLACK = 0.2
"""What a jump keeps in hand for errors of measurement."""
CAUTION = 4
"""Each miss multiplies the slack by this."""
MOST_DRIFT = 0.8 * BODY_RADIUS
"""A body that the wind carries this far must still land on the island."""
RESERVE, SAFE_SECONDS = 25, 90
"""Under a drain it explores only as long as its schedule leaves this much health at all times,
and lasts this many more seconds."""
FETCH_SECONDS = 0.4
"""From the shore of an island to its medkit."""
MOST_ISLANDS = 300
"""Medkits are sought on this many of the nearest islands."""


class Ballistic(Survivor):
    """Where there are no islands it plays as `survivor`."""

    def bot_for(self, known: KnownMap) -> Bot:
        return Jumper(self._planner) if len(known.islands) else super().bot_for(known)


class Jumper:
    """A life is a generator that yields commands and is sent the next observation."""

    def __init__(self, planner: Planner | None) -> None:
        self._planner = planner

    def start(self, known_map: KnownMap, seed: int) -> None:
        self._known, self._islands = known_map, known_map.islands
        self._centres = top_centres(known_map.islands)
        self._schedule = MedkitSchedule(known_map, self._planner, seed)
        self._jumps: JumpTable | None = None
        self._slack = LEAST_SLACK
        self._visited: set[int] = set()
        self._last_island = 0
        self._life: Steps[None] | None = None
        self.planned_route: list[Point] = []

    def act(self, observation: Observation) -> list[Command] | None:
        for event in observation.events:
            if event.kind == "died" and event.cause != "drain":
                self._slack *= CAUTION
            elif event.kind == "picked_up" and event.item is not None:
                self._schedule.note_taken(event.item, event.time)
        if self._life is None or observation.happened("spawned"):
            self._life = self._live(observation)
            return next(self._life)
        return self._life.send(observation)

    def _live(self, seen: Observation) -> Steps[None]:
        while not seen.on_ground:
            seen = yield None
        gives_up = inf
        if (here := island_at(self._islands, seen.position)) is not None:
            if self._jumps is None:
                physics, seen = yield from measure(seen, tuple(self._centres[here].tolist()))
                self._jumps = JumpTable(physics, MOST_DRIFT)
            seen = yield from self._travel(seen, self._jumps)
            if island_at(self._islands, seen.position) is None:
                gives_up = seen.time + LAVA_SECONDS
        while True:
            seen = yield [Stop() if seen.time < gives_up else Respawn()]

    def _travel(self, seen: Observation, jumps: JumpTable) -> Steps[Observation]:
        """Until there is nowhere left to go, or a jump has ended in the lava."""
        graph, schedule = JumpGraph(self._islands, jumps.reach, self._slack), self._schedule
        schedule.use(graph)
        while (here := self._island_under(seen)) is not None:
            self._visited.update(np.flatnonzero(islands_under(self._islands, seen.position)))
            new = next((way for i, way in graph.ways_from(here) if i not in self._visited), None)
            medkit = schedule.next_medkit(here, seen)
            if new and (medkit is None or schedule.leaves_time_for(new, seen)):
                seen = yield from self._follow(seen, here, new, graph, jumps)
            elif medkit is None:
                break
            elif (way := schedule.way_to(medkit, here)).islands:
                seen = yield from self._follow(seen, here, way, graph, jumps)
            else:
                seen = yield from self._fetch(seen, medkit)
        return seen

    def _island_under(self, seen: Observation) -> int | None:
        """Where islands touch, the one that it last went for."""
        if islands_under(self._islands[self._last_island], seen.position):
            return self._last_island
        return island_at(self._islands, seen.position)

    def _follow(
        self, seen: Observation, here: int, way: Way, graph: JumpGraph, jumps: JumpTable
    ) -> Steps[Observation]:
        """To the end of the way, unless it comes down elsewhere."""
        self.planned_route = [tuple(self._centres[island].tolist()) for island in way.islands]
        for there in way.islands:
            seen = yield from _cross(seen, graph.hop(here, there), jumps)
            if not islands_under(self._islands[there], seen.position):
                graph.close(here, there)
                self._schedule.use(graph)
                break
            here = self._last_island = there
            self._visited.add(here)
        return seen

    def _fetch(self, seen: Observation, medkit: int) -> Steps[Observation]:
        """One that is not to be had when it is due counts as taken by somebody else."""
        due = self._schedule.back_at[medkit]
        seen = yield from run_to(seen, self._known.items[medkit].position)
        while seen.time <= due:
            seen = yield None
        if self._schedule.back_at[medkit] == due:
            self._schedule.note_taken(medkit, seen.time)
        return seen


def _cross(seen: Observation, hop: Hop, jumps: JumpTable) -> Steps[Observation]:
    """A body that cannot get to the start of its run-up, as a wall is in the way, stays put."""
    start = run_up_start(hop.take_off, hop.target) if hop.length else hop.take_off
    seen = yield from run_to(seen, start)
    if hop.length:
        if not stands_at(seen, start):
            return seen
        yield [Move(hop.target)]
        seen = yield [jumps.across(hop.length)]
    return (yield from run_to(seen, hop.target))


class MedkitSchedule:
    """The order in which to take the islands' medkits so as to outlast a drain (thesis 4.5.2.2).

    A medkit is an index into the known map's items.
    """

    def __init__(self, known: KnownMap, planner: Planner | None, seed: int) -> None:
        self._known, self._seed = known, seed
        self._planner = planner if planner and planner.solves("survival") else Planner()
        self.back_at = np.full(len(known.items), -inf)
        self._healing = {i: item for i, item in enumerate(known.items) if item.kind in HEALS}
        self._order: list[int] = []

    def use(self, graph: JumpGraph) -> None:
        """Begin afresh, with the ways of this graph."""
        self._ways: Callable[[int], dict[int, Way]]
        self._ways = cache(lambda island: dict(islice(graph.ways_from(island), MOST_ISLANDS)))
        self._island_of: dict[int, int] | None = None
        self._order, self._trusted = [], 0

    def note_taken(self, medkit: int, time: float) -> None:
        self.back_at[medkit] = time + RESPAWN_SECONDS
        if self._order[:1] == [medkit]:
            self._order.pop(0)
            self._trusted -= 1
        elif medkit in self._healing:
            self._trusted = 0

    def next_medkit(self, here: int, seen: Observation) -> int | None:
        if not self._known.drain or not self._medkits(here):
            return None
        is_near = self._order and self._medkits(here)[self._order[0]] in self._ways(here)
        if self._trusted <= 0 or not is_near:
            medkits = list(self._medkits(here))
            problem = self._problem(here, seen.time, seen.health)
            plan = self._planner.plan_or_none(problem, self._seed) or []
            self._order, self._trusted = [medkits[step] for step in plan], TRUSTED
        return self._order[0] if self._order else None

    def way_to(self, medkit: int, here: int) -> Way:
        there = self._medkits(here)[medkit]
        return self._ways(here)[there]

    def leaves_time_for(self, way: Way, seen: Observation) -> bool:
        """Whether the schedule keeps its reserve if the bot goes this way first."""
        there, health = way.islands[-1], seen.health - RESERVE - self._known.drain * way.seconds
        if health <= 0:
            return False
        problem, medkits = (
            self._problem(there, seen.time + way.seconds, health),
            [*self._medkits(there)],
        )
        reduced = replace(problem, caps=problem.caps - RESERVE, horizon=SAFE_SECONDS)
        try:
            return reduced.replay([medkits.index(medkit) for medkit in self._order]).cost == 0
        except IllegalPlan:
            return False

    def _medkits(self, here: int) -> dict[int, int]:
        """The island of each medkit that this life uses: those nearest to where it began."""
        if self._island_of is None:
            islands, ways = self._known.islands, self._ways(here)
            near = np.array(list(ways))
            found = {
                i: island_at(islands[near], item.position) for i, item in self._healing.items()
            }
            ranked = sorted((rank, i) for i, rank in found.items() if rank is not None)
            self._island_of = {i: int(near[rank]) for rank, i in ranked[:MOST_MEDKITS]}
        return self._island_of

    def _problem(self, here: int, now: float, health: float) -> SurvivalProblem:
        medkits, nowhere = self._medkits(here), Way(inf, ())
        kinds = [self._healing[medkit].kind for medkit in medkits]
        seconds = FETCH_SECONDS + np.array(
            [
                [self._ways(origin).get(island, nowhere).seconds for island in medkits.values()]
                for origin in (*medkits.values(), here)
            ]
        )
        return SurvivalProblem(
            seconds=seconds,
            damage=np.zeros_like(seconds),
            heals=np.array([HEALS[kind] for kind in kinds]),
            caps=np.array([HEALS_UP_TO[kind] for kind in kinds]),
            back_in=np.maximum(self.back_at[list(medkits)] - now, 0),
            health=health,
            drain=self._known.drain,
            horizon=health / self._known.drain + LOOKAHEAD_SECONDS,
        )
