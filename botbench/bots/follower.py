"""Following a route: without a pause at corners, with lifts, waiting for what is not there."""

from collections.abc import Sequence
from math import hypot, inf

from botbench.adapters.route import Waypoint
from botbench.bots.legs import NEAR, Leg, is_on_leg, legs_of
from botbench.core.known_map import KnownMap
from botbench.core.rules import FULL_HEALTH, RESPAWN_SECONDS, RUN_SPEED
from botbench.sim.protocol import Move, Observation, Point

STILL = 1.0
LEVEL = 4.0
"""Heights within this of each other are one floor."""


class Follower:
    """Give it a route with `follow`, and every observation through `steer`.

    With `waits` it waits at a medkit that is gone, unless it took that one itself on the way.
    If `careful`, it halts at each medkit, and one taken before the last wetting does not count.
    """

    def __init__(self, known: KnownMap, waits: bool = True, careful: bool = False) -> None:
        self._waits, self._careful = waits, careful
        self._shafts = {n: (i, lift) for i, lift in enumerate(known.lifts) for n in lift.nodes}
        self._gathered: set[int | None] = set()
        self.follow([])

    def follow(self, route: Sequence[Waypoint]) -> None:
        self._legs = legs_of(route, self._shafts)[::-1]
        self.planned_route = [leg.end for leg in reversed(self._legs)]
        self.done = not route
        self._move: Move | None = None
        self._due = -inf
        self._waiting_since = inf

    def steer(self, observation: Observation) -> Move | None:
        """The order to give now, if any. Afterwards `done` tells whether the route has ended."""
        if observation.events:
            self._note_events(observation)
        if self.done or observation.time < self._due:
            return None
        if self._move and not self._has_arrived(observation) and not _is_still(observation):
            return None
        while self._legs and self._has_arrived(observation):
            if not self._may_go_on(self._legs[-1], observation):
                self._waiting_since = min(self._waiting_since, observation.time)
                return self._order(observation, halt=True)
            self._gathered.discard(self._legs.pop().item)
            self._move, self._waiting_since = None, inf
        self.done = not self._legs
        return None if self.done else self._order(observation, self._halts_at(self._legs[-1]))

    def _note_events(self, observation: Observation) -> None:
        for event in observation.events:
            if event.kind == "picked_up":
                self._gathered.add(event.item)
            elif self._careful and event.kind == "damaged" and event.cause != "drain":
                self._gathered.clear()

    def _order(self, observation: Observation, halt: bool) -> Move:
        """Naming the point after next lets the body turn the corner between two decisions."""
        end = self._legs[-1].end
        self._move = Move(end, None if halt or len(self._legs) == 1 else self._legs[-2].end)
        self._due = observation.time + (_apart(observation.position, end) - NEAR) / RUN_SPEED
        return self._move

    def _halts_at(self, leg: Leg) -> bool:
        return leg.rides or leg.awaits_lift is not None or (self._careful and leg.item is not None)

    def _has_arrived(self, observation: Observation) -> bool:
        """Whether it stands at the end of the leg, or has turned there into the next."""
        end, here, velocity = self._legs[-1].end, observation.position, observation.velocity
        if self._move and self._move.then:
            approach = (end[0] - here[0]) * velocity[0] + (end[1] - here[1]) * velocity[1]
            return approach <= STILL and is_on_leg(here, end, self._move.then)
        return _is_still(observation) and _apart(here, end) <= NEAR

    def _may_go_on(self, leg: Leg, observation: Observation) -> bool:
        if leg.rides:
            return abs(observation.position[2] - leg.end[2]) <= LEVEL
        if leg.awaits_lift is not None:
            return abs(observation.view.lifts.get(leg.awaits_lift, inf) - leg.end[2]) <= LEVEL
        if leg.flag and not observation.has_flag:
            return False
        if leg.item is None or not self._waits or leg.item in self._gathered:
            return True
        waited_out = observation.time > self._waiting_since + RESPAWN_SECONDS + 1
        full = observation.health >= FULL_HEALTH
        return full or waited_out or observation.view.items.get(leg.item, False)


def _is_still(observation: Observation) -> bool:
    return abs(observation.velocity[0]) + abs(observation.velocity[1]) < STILL


def _apart(one: Point, other: Point) -> float:
    return hypot(one[0] - other[0], one[1] - other[1])
