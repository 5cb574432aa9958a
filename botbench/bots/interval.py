"""The thesis's lava bot (5.2.1): it learns a range of safe distances for each kind of jump."""

from dataclasses import dataclass
from math import dist, inf
from random import Random

import numpy as np

from botbench.bots.flight import Steps, run_to, run_up_start
from botbench.bots.islands import island_at, last_overhang, top_centres
from botbench.core.known_map import KnownMap
from botbench.sim.protocol import Command, Jump, Move, Observation, Point, Respawn, Stop

LAG_SECONDS = 0.2
LAVA_SECONDS = 3.0
"""A bot that is still alive after this long off the islands gives up its life."""


@dataclass
class Range:
    """Between the middles of two islands."""

    shortest: float = 0.0
    longest: float = inf


class Interval:
    def __init__(self) -> None:
        self.single, self.double = Range(), Range()
        self.failed_take_offs = 0
        """How often it had run off the edge when its jump arrived."""
        self.planned_route: list[Point] = []

    def start(self, known_map: KnownMap, seed: int) -> None:
        self._islands, self._centres = known_map.islands, top_centres(known_map.islands)
        self._random = Random(seed)
        self._script: Steps[Observation] | None = None

    def act(self, observation: Observation) -> list[Command] | None:
        if not len(self._islands):
            return None
        if self._script is None or observation.happened("spawned"):
            self._script = self._live(observation)
            return next(self._script)
        return self._script.send(observation)

    def _live(self, seen: Observation) -> Steps[Observation]:
        while (here := island_at(self._islands, seen.position)) is not None:
            choice = self._choose(here)
            while choice is None:
                yield None
            seen = yield from self._try_jump(seen, here, *choice)
        fell_at = seen.time
        while True:
            seen = yield [Stop() if seen.time < fell_at + LAVA_SECONDS else Respawn()]

    def _choose(self, here: int) -> tuple[int, bool] | None:
        """A random kind of jump and a random island in its range, or else the other kind."""
        distances = np.linalg.norm(self._centres - self._centres[here], axis=1)
        for double in self._random.sample([False, True], 2):
            safe = self.double if double else self.single
            targets = np.flatnonzero((distances > safe.shortest) & (distances < safe.longest))
            if len(targets):
                return self._random.choice(targets.tolist()), double
        return None

    def _try_jump(
        self, seen: Observation, here: int, there: int, double: bool
    ) -> Steps[Observation]:
        origin, target = (tuple(self._centres[island].tolist()) for island in (here, there))
        take_off = last_overhang(self._islands[here], origin, target)
        self.planned_route = [origin, take_off, target]
        yield from run_to(seen, run_up_start(take_off, target))
        seen = yield [Move(target)]
        jump = Jump(double)
        due = seen.time + LAG_SECONDS + jump.delay * double
        if seen.on_ground:
            seen = yield [jump]
        failed_take_off = _first_movement(seen) == "fell"
        self.failed_take_offs += failed_take_off
        seen = yield from self._come_to_rest(seen, due)
        if not failed_take_off and island_at(self._islands, seen.position) != there:
            distance = float(np.linalg.norm(self._centres[there] - self._centres[here]))
            self._learn(double, distance, overshot=dist(origin, seen.position) > distance)
        return seen

    def _come_to_rest(self, seen: Observation, due: float) -> Steps[Observation]:
        """Wait until the bot is in the lava, or stands still on an island once it is `due`."""
        while seen.position[2] > self._centres[0, 2] - 1 or not seen.on_ground:
            if seen.time >= due and seen.on_ground and dist(seen.velocity, (0, 0, 0)) < 1:
                break
            seen = yield None
        return seen

    def _learn(self, double: bool, distance: float, overshot: bool) -> None:
        """A double jump goes at least as far as a single one, so a lesson may hold for both."""
        if overshot:
            for safe in (self.double,) if double else (self.single, self.double):
                safe.shortest = max(safe.shortest, distance)
        else:
            for safe in (self.single, self.double) if double else (self.single,):
                safe.longest = min(safe.longest, distance)


def _first_movement(seen: Observation) -> str | None:
    return next((event.kind for event in seen.events if event.kind in ("fell", "landed")), None)
