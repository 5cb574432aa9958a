"""A plan as a bot follows it: a list of places to run to in straight lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.known_map import KnownMap
from botbench.core.level import Point


@dataclass(frozen=True)
class Waypoint:
    position: Point
    node: int
    """The nav point here, or the one that the item belongs to."""
    item: int | None = None
    """The index in `known.items` of what to pick up here, waiting for it if it is gone."""
    flag: bool = False
    """Whether the enemy's flag is grabbed here."""


def walk(known: KnownMap, nodes: Iterable[int]) -> list[Waypoint]:
    """Plain waypoints on these nav points."""
    nodes = list(map(int, nodes))
    return list(map(Waypoint, map(tuple, known.points[nodes].tolist()), nodes))


def fetch(known: KnownMap, item: int) -> list[Waypoint]:
    """From the item's nav point to the item, and back if it lies aside."""
    wanted = known.items[item]
    (back,) = walk(known, [wanted.node])
    there = Waypoint(wanted.position, wanted.node, item)
    return [there] if there.position == back.position else [there, back]


def positions(route: Sequence[Waypoint]) -> NDArray[np.float64]:
    return np.array([waypoint.position for waypoint in route], np.float64).reshape(-1, 3)
