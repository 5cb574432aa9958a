"""Our lava bot: it measures the physics on the spot, and then works out every jump."""

from math import inf

import numpy as np

from botbench.bots.flight import JumpTable, Steps, measure, run_to
from botbench.bots.interval import LAVA_SECONDS
from botbench.bots.islands import Floats, Hop, JumpGraph, island_at, top_centres
from botbench.bots.survivor import Survivor
from botbench.core.known_map import KnownMap
from botbench.core.rules import BODY_RADIUS
from botbench.sim.observer import islands_under
from botbench.sim.protocol import Bot, Command, Observation, Point, Respawn, Stop

LEAST_SLACK = 0.2
"""What a jump keeps in hand for errors of measurement."""
CAUTION = 4
"""Each miss multiplies the slack by this."""
MOST_DRIFT = 0.8 * BODY_RADIUS
"""A body that lands runs on to where it aimed, and that must be on the island too."""


class Ballistic(Survivor):
    """Where there are no islands it plays as `survivor`."""

    def bot_for(self, known: KnownMap) -> Bot:
        return Jumper() if len(known.islands) else super().bot_for(known)


class Jumper:
    """A life is a generator that yields commands and is sent the next observation."""

    def start(self, known_map: KnownMap, seed: int) -> None:
        self._islands, self._centres = known_map.islands, top_centres(known_map.islands)
        self._jumps: JumpTable | None = None
        self._slack = LEAST_SLACK
        self._visited: set[int] = set()
        self._life: Steps[None] | None = None
        self.planned_route: list[Point] = []

    def act(self, observation: Observation) -> list[Command] | None:
        if any(event.kind == "died" and event.cause != "drain" for event in observation.events):
            self._slack *= CAUTION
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
            seen = yield from self._explore(seen, self._jumps)
            if island_at(self._islands, seen.position) is None:
                gives_up = seen.time + LAVA_SECONDS
        while True:
            seen = yield [Stop() if seen.time < gives_up else Respawn()]

    def _explore(self, seen: Observation, jumps: JumpTable) -> Steps[Observation]:
        """Until no new island is within reach, or a jump has ended in the lava."""
        graph = JumpGraph(self._islands, jumps.reach, self._slack)
        while (here := island_at(self._islands, seen.position)) is not None:
            self._visited.update(np.flatnonzero(islands_under(self._islands, seen.position)))
            way = graph.way_to_a_new_one(here, self._visited)
            self.planned_route = [tuple(self._centres[i].tolist()) for i in way]
            if not way:
                break
            for there in way:
                seen = yield from _cross(seen, graph.hop(here, there), jumps)
                if not islands_under(self._islands[[there]], seen.position).any():
                    break
                here = there
        return seen


def _cross(seen: Observation, hop: Hop, jumps: JumpTable) -> Steps[Observation]:
    """From a standstill, so that it does not matter when the command arrives."""
    floor = seen.position[2]

    def on_floor(spot: Floats) -> Point:
        return float(spot[0]), float(spot[1]), floor

    seen = yield from run_to(seen, on_floor(hop.take_off))
    if (hop.landing == hop.take_off).all():
        return (yield from run_to(seen, on_floor(hop.shore)))
    jump, heading = jumps.across(hop.landing - hop.take_off)
    aim = on_floor(hop.take_off + heading * np.linalg.norm(hop.shore - hop.take_off))
    return (yield from run_to(seen, aim, jump))
