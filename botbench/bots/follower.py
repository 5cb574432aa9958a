"""Following a route: without a pause at corners, with lifts, waiting for what is not there."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, cycle, islice
from math import hypot, inf
from typing import NamedTuple

from botbench.adapters.route import Waypoint
from botbench.core import rules
from botbench.core.known_map import KnownMap
from botbench.core.level import Lift
from botbench.core.rules import RESPAWN_SECONDS, RUN_SPEED
from botbench.sim.protocol import Move, Observation, Point

NEAR = rules.ARRIVAL_RADIUS
LANDING_GAP = 60.0
"""How far from a lift's shaft a bot waits for it."""
STILL = 1.0
LATE = 1.0
"""How long after it is due a medkit is given up."""
MOST_LEGS_AT_ONCE = 8
"""Legs may have no length, and a lap of those would never end."""
LEVEL = 4.0
"""Heights within this of each other are one floor."""


class Leg(NamedTuple):
    end: Point
    item: int | None = None
    flag: bool = False
    awaits_lift: int | None = None
    """The lift to wait for at the end, until it is at this floor."""
    rides: bool = False
    """The end is on a lift, which has to carry the bot to its height."""
    halts: bool = False

    @property
    def is_plain(self) -> bool:
        return self[1:] == (None, False, None, False, False)


def legs_of(
    route: Iterable[Waypoint],
    shafts: Mapping[int, tuple[int, Lift]],
    from_rest: Container[tuple[int, int]] = (),
) -> Iterator[Leg]:
    """`shafts` gives the lift, and its index, for each nav point in a shaft.

    A bot halts before it turns onto a nav edge that is to be run `from_rest`.
    """
    legs: list[Leg] = []
    node = -1
    for waypoint in route:
        leg = Leg(waypoint.position, waypoint.item, waypoint.flag, rides=waypoint.node in shafts)
        if leg.rides and legs:
            if legs[-1].rides:
                legs.pop()
            else:
                index, lift = shafts[waypoint.node]
                legs.append(Leg(_landing(lift, leg.end, legs[-1].end), awaits_lift=index))
        elif len(legs) > 1 and legs[-1].is_plain and _is_straight(legs[-2], legs[-1], leg):
            legs.pop()
        elif (node, waypoint.node) in from_rest:
            legs[-1] = legs[-1]._replace(halts=True)
        legs.append(leg)
        node = waypoint.node
        while len(legs) > 2:
            yield legs.pop(0)
    yield from legs


def is_on_leg(position: Point, start: Point, end: Point, margin: float = NEAR) -> bool:
    """Seen from above."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    x, y = position[0] - start[0], position[1] - start[1]
    share = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1.0), 0.0), 1.0)
    return hypot(x - share * dx, y - share * dy) <= margin


def _is_straight(first: Leg, middle: Leg, last: Leg) -> bool:
    return is_on_leg(middle.end, first.end, last.end, margin=1e-6)


def _landing(lift: Lift, middle: Point, outside: Point) -> Point:
    """The spot on the way in that is just clear of the shaft."""
    dx, dy = outside[0] - middle[0], outside[1] - middle[1]
    x0, y0, _, x1, y1, _ = lift.platform
    shafts_away = max(
        abs(dx) / ((x1 - x0) / 2 + LANDING_GAP), abs(dy) / ((y1 - y0) / 2 + LANDING_GAP), 1.0
    )
    return middle[0] + dx / shafts_away, middle[1] + dy / shafts_away, outside[2]


class Follower:
    """Give it a route with `follow`, and every observation through `steer`.

    It waits at a medkit that has not returned since it took it for an earlier waypoint.
    If `careful`, it waits for every medkit, whoever took it, as a plan depends on each.
    It then also halts before it turns into the water, so that it crosses along the very nav edge
    whose damage was planned.
    """

    def __init__(self, known: KnownMap, careful: bool = False) -> None:
        self._careful = careful
        self._shafts = {n: (i, lift) for i, lift in enumerate(known.lifts) for n in lift.nodes}
        self._items = known.items
        self._into_water: set[tuple[int, int]] = set()
        if careful:
            entering = (known.wet_lengths > 0) & ~known.wet_points[known.edges[:, 0]]
            self._into_water = set(map(tuple, known.edges[entering, :2].tolist()))
        self._swerve = NEAR + 2 * rules.turn_loss(90, known.ground_friction)
        """How far from a leg the turn onto it may carry the body."""
        self._gathered: set[int | None] = set()
        self._back_at: dict[int | None, float] = {}
        self.follow([])

    def follow(self, route: Sequence[Waypoint], lap: Sequence[Waypoint] = ()) -> None:
        """A `lap` begins and ends where the route ends, and is then run for ever."""
        laps = cycle(islice(legs_of(lap, self._shafts, self._into_water), 1, None))
        self._later_legs = chain(legs_of(route, self._shafts, self._into_water), laps)
        self._legs = list(islice(self._later_legs, 2))
        self._waypoints = chain(route, lap)
        self._points: list[Point] | None = None
        self.done = not route
        self._move: Move | None = None
        self.due = -inf
        """It has no order to give before this time."""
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
        if self.done or observation.time < self.due:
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
        return (
            None
            if self.done
            else self._order(observation, self._halts_at(self._legs[0], observation))
        )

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
        self.due = observation.time + (_apart(observation.position, end) - NEAR) / RUN_SPEED
        return self._move

    def _halts_at(self, leg: Leg, observation: Observation) -> bool:
        if leg.halts or leg.rides or leg.awaits_lift is not None:
            return True
        return self._careful and leg.item is not None and not observation.view.items.get(leg.item)

    def _has_arrived(self, observation: Observation) -> bool:
        """Whether it stands at the end of the leg, or has turned there into the next."""
        end, here, velocity = self._legs[0].end, observation.position, observation.velocity
        if self._move and self._move.then:
            approach = (end[0] - here[0]) * velocity[0] + (end[1] - here[1]) * velocity[1]
            has_turned = approach <= STILL and is_on_leg(here, end, self._move.then, self._swerve)
            return has_turned or _apart(here, end) <= NEAR
        return _is_still(observation) and _apart(here, end) <= NEAR

    def _may_go_on(self, leg: Leg, observation: Observation) -> bool:
        if leg.rides:
            return abs(observation.position[2] - leg.end[2]) <= LEVEL
        if leg.awaits_lift is not None:
            return abs(observation.view.lifts.get(leg.awaits_lift, inf) - leg.end[2]) <= LEVEL
        if leg.flag and not observation.has_flag:
            return False
        if leg.item is None or leg.item in self._gathered:
            return True
        if observation.health >= rules.HEALS_UP_TO.get(self._items[leg.item].kind, 0):
            return True
        back_at = self._back_at.get(leg.item, -inf)
        if self._careful:
            back_at = self._waiting_since + RESPAWN_SECONDS
        return observation.time > back_at + LATE or observation.view.items.get(leg.item, False)


def _is_still(observation: Observation) -> bool:
    return abs(observation.velocity[0]) + abs(observation.velocity[1]) < STILL


def _apart(one: Point, other: Point) -> float:
    return hypot(one[0] - other[0], one[1] - other[1])
