"""Following a route: without a pause at corners, with lifts, waiting for what is not there."""

from collections.abc import Sequence
from itertools import chain, cycle, islice
from math import hypot, inf

from botbench.adapters.route import Waypoint
from botbench.bots.legs import NEAR, Leg, is_on_leg, legs_of
from botbench.core.known_map import KnownMap
from botbench.core.rules import FULL_HEALTH, RESPAWN_SECONDS, RUN_SPEED
from botbench.sim.protocol import Move, Observation, Point

STILL = 1.0
LATE = 1.0
"""How long after it is due a medkit is given up."""
MOST_LEGS_AT_ONCE = 8
"""Legs may have no length, and a lap of those would never end."""
LEVEL = 4.0
"""Heights within this of each other are one floor."""


class Follower:
    """Give it a route with `follow`, and every observation through `steer`.

    It waits at a medkit that has not returned since it took it for an earlier waypoint.
    If `careful`, it halts at every medkit and waits whoever took it, as a plan depends on each.
    """

    def __init__(self, known: KnownMap, careful: bool = False) -> None:
        self._careful = careful
        self._shafts = {n: (i, lift) for i, lift in enumerate(known.lifts) for n in lift.nodes}
        self._gathered: set[int | None] = set()
        self._back_at: dict[int | None, float] = {}
        self.follow([])

    def follow(self, route: Sequence[Waypoint], lap: Sequence[Waypoint] = ()) -> None:
        """A `lap` begins and ends where the route ends, and is then run for ever."""
        laps = cycle(islice(legs_of(lap, self._shafts), 1, None))
        self._later_legs = chain(legs_of(route, self._shafts), laps)
        self._legs = list(islice(self._later_legs, 2))
        self._waypoints = chain(route, lap)
        self._points: list[Point] | None = None
        self.done = not route
        self._move: Move | None = None
        self._due = -inf
        self._waiting_since = inf

    @property
    def planned_route(self) -> list[Point]:
        if self._points is None:
            self._points = [waypoint.position for waypoint in self._waypoints]
        return self._points

    def steer(self, observation: Observation) -> Move | None:
        """The order to give now, if any. Afterwards `done` tells whether the route has ended."""
        if observation.events:
            self._note_events(observation)
        if self.done or observation.time < self._due:
            return None
        if self._move and not self._has_arrived(observation) and not _is_still(observation):
            return None
        for _ in range(MOST_LEGS_AT_ONCE):
            if not self._legs or not self._has_arrived(observation):
                break
            if not self._may_go_on(self._legs[0], observation):
                self._waiting_since = min(self._waiting_since, observation.time)
                return self._order(observation, halt=True)
            self._gathered.discard(self._legs.pop(0).item)
            self._legs += islice(self._later_legs, 1)
            self._move, self._waiting_since = None, inf
        self.done = not self._legs
        return None if self.done else self._order(observation, self._halts_at(self._legs[0]))

    def _note_events(self, observation: Observation) -> None:
        for event in observation.events:
            if event.kind == "picked_up":
                self._gathered.add(event.item)
                self._back_at[event.item] = event.time + RESPAWN_SECONDS
            elif self._careful and event.kind == "damaged" and event.cause != "drain":
                self._gathered.clear()  # Taken too early to stand for a later take.

    def _order(self, observation: Observation, halt: bool) -> Move:
        """Naming the point after next lets the body turn the corner between two decisions."""
        end = self._legs[0].end
        self._move = Move(end, None if halt or len(self._legs) == 1 else self._legs[1].end)
        self._due = observation.time + (_apart(observation.position, end) - NEAR) / RUN_SPEED
        return self._move

    def _halts_at(self, leg: Leg) -> bool:
        return leg.rides or leg.awaits_lift is not None or (self._careful and leg.item is not None)

    def _has_arrived(self, observation: Observation) -> bool:
        """Whether it stands at the end of the leg, or has turned there into the next."""
        end, here, velocity = self._legs[0].end, observation.position, observation.velocity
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
        if leg.item is None or leg.item in self._gathered or observation.health >= FULL_HEALTH:
            return True
        back_at = self._back_at.get(leg.item, -inf)
        if self._careful:
            back_at = self._waiting_since + RESPAWN_SECONDS
        return observation.time > back_at + LATE or observation.view.items.get(leg.item, False)


def _is_still(observation: Observation) -> bool:
    return abs(observation.velocity[0]) + abs(observation.velocity[1]) < STILL


def _apart(one: Point, other: Point) -> float:
    return hypot(one[0] - other[0], one[1] - other[1])
