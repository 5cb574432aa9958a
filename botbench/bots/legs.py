"""A route as the straight legs that a bot runs, with the stops that lifts call for."""

from collections.abc import Iterable, Iterator, Mapping
from math import hypot
from typing import NamedTuple

from botbench.adapters.route import Waypoint
from botbench.core.level import Lift
from botbench.sim.protocol import Point

NEAR = 25.0
LANDING_GAP = 60.0
"""How far from a lift's shaft a bot waits for it."""


class Leg(NamedTuple):
    end: Point
    item: int | None = None
    flag: bool = False
    awaits_lift: int | None = None
    """The lift to wait for at the end, until it is at this floor."""
    rides: bool = False
    """The end is on a lift, which has to carry the bot to its height."""

    @property
    def is_plain(self) -> bool:
        return self[1:] == (None, False, None, False)


def legs_of(route: Iterable[Waypoint], shafts: Mapping[int, tuple[int, Lift]]) -> Iterator[Leg]:
    """`shafts` gives the lift, and its index, for each nav point in a shaft."""
    legs: list[Leg] = []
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
        legs.append(leg)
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
