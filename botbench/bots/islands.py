"""Which island to jump to next, and where to take off and land."""

from collections.abc import Collection
from heapq import heappop, heappush
from math import dist
from typing import NamedTuple

import numpy as np

from botbench.core.rules import BODY_RADIUS, RUN_SPEED
from botbench.core.sweep import Floats, contacts
from botbench.sim.observer import islands_under
from botbench.sim.protocol import Point
from botbench.sim.reach import NEIGHBOURS, gaps

STRIDE = 1.6 * BODY_RADIUS
"""A body walks over a narrower gap."""
HOP_COST = RUN_SPEED
"""Lining a jump up takes about as long as running this far."""
SAFETY = 1.0
TIGHT = 4.0
TIGHT_COST = 10 * HOP_COST
"""A jump with less than `TIGHT` to spare is worth a long way round."""


class Hop(NamedTuple):
    take_off: Floats
    landing: Floats
    shore: Floats
    """The nearest point of the other island, on the same line."""


class JumpGraph:
    """The islands as a body sees them that can jump `reach`, keeping `slack` in hand."""

    def __init__(self, islands: Floats, reach: float, slack: float) -> None:
        self._islands, self._slack = islands, slack
        self._widest = reach + 2 * BODY_RADIUS
        self._neighbours: dict[int, list[tuple[int, float]]] = {}

    def way_to_a_new_one(self, here: int, visited: Collection[int]) -> list[int]:
        """Dijkstra's search: the islands after `here`, up to the nearest that is not visited."""
        queue, previous = [(0.0, here, here)], {}
        while queue:
            cost, island, before = heappop(queue)
            if island in previous:
                continue
            previous[island] = before
            if island not in visited:
                way = [island]
                while previous[way[-1]] != here:
                    way.append(previous[way[-1]])
                return way[::-1]
            for other, step in self._hops_from(island):
                heappush(queue, (cost + step, other, island))
        return []

    def hop(self, here: int, there: int) -> Hop:
        """Across the narrowest place. A body may overhang by its radius, and does if it must."""
        one, other = self._islands[here], self._islands[there]
        middle = (np.maximum(one[:2], other[:2]) + np.minimum(one[3:5], other[3:5])) / 2
        near, far = np.clip(middle, one[:2], one[3:5]), np.clip(middle, other[:2], other[3:5])
        gap = float(np.linalg.norm(far - near))
        if gap < STRIDE:
            return Hop(near, near, far)
        spare = self._widest - gap
        # The very longest jump dips below the shore, where it may graze a third island.
        foothold = spare / 2 if spare < TIGHT else spare / 3
        overhang = max(BODY_RADIUS - foothold, 0) * (far - near) / gap
        return Hop(near + overhang, far - overhang, far)

    def _hops_from(self, island: int) -> list[tuple[int, float]]:
        if island not in self._neighbours:
            widths = gaps(self._islands[island], self._islands)
            spare = np.where(widths < STRIDE, np.inf, self._widest - widths)
            level = np.abs(self._islands[:, 5] - self._islands[island, 5]) < 1
            others = np.flatnonzero(level & (spare >= self._slack))
            others = others[np.argsort(widths[others], kind="stable")[:NEIGHBOURS]]
            costs = HOP_COST + widths[others] + TIGHT_COST * (spare[others] < TIGHT)
            self._neighbours[island] = list(zip(others.tolist(), costs.tolist(), strict=True))
        return self._neighbours[island]


def top_centres(islands: Floats) -> Floats:
    return np.column_stack([(islands[:, :2] + islands[:, 3:5]) / 2, islands[:, 5]])


def island_at(islands: Floats, position: Point) -> int | None:
    under = np.flatnonzero(islands_under(islands, position))
    return int(under[0]) if len(under) else None


def last_overhang(island: Floats, start: Point, target: Point) -> Point:
    """The last spot on the way from `start` to `target` where a body still stands on the island."""
    way = np.array([start, target])
    way[:, 2] = (island[2] + island[5]) / 2
    leaves = contacts(way[:1], way[1:], island[None])[3].max(initial=0)
    x, y, _ = way[0] + (way[1] - way[0]) * (leaves - SAFETY / dist(*way))
    return float(x), float(y), float(island[5])
