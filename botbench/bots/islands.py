"""Which island to jump to next, and where to take off and land."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import dist
from typing import NamedTuple

import numpy as np

from botbench.bots.flight import APPROACH
from botbench.core.rules import BODY_RADIUS, RUN_SPEED
from botbench.core.sweep import Floats, contacts
from botbench.sim.observer import islands_under
from botbench.sim.protocol import Point
from botbench.sim.reach import NEIGHBOURS, gaps

STRIDE = 1.6 * BODY_RADIUS
"""A body walks over a narrower gap."""
HOP_SECONDS = 0.9
"""About how long it takes to line a jump up, and to halt after it."""
SAFETY = 1.0
TIGHT = 4.0
TIGHT_SECONDS = 2.0
"""A jump with less than `TIGHT` to spare is worth a way round that takes this much longer."""
INLAND = 20.0
"""How far beyond the shore a body aims, which leaves it room to brake."""


class Hop(NamedTuple):
    take_off: Point
    length: float
    """Of the jump, or 0 where the body can walk."""
    target: Point


class Way(NamedTuple):
    seconds: float
    islands: tuple[int, ...]
    """Without the one that it leaves."""


class JumpGraph:
    """The islands as a body sees them that can jump `reach`, keeping `slack` in hand."""

    def __init__(self, islands: Floats, reach: float, slack: float) -> None:
        self._islands, self._slack = islands, slack
        self._widest = reach + 2 * BODY_RADIUS
        self._neighbours: dict[int, list[tuple[int, float]]] = {}

    def ways_from(self, here: int) -> Iterator[tuple[int, Way]]:
        """Dijkstra's search: each island with the quickest way to it, the nearest first."""
        queue, ways = [(0.0, here, here)], dict[int, Way]()
        while queue:
            seconds, island, before = heappop(queue)
            if island not in ways:
                ways[island] = Way(seconds, (*ways[before].islands, island) if ways else ())
                yield island, ways[island]
                for other, more in self._hops_from(island):
                    if other not in ways:
                        heappush(queue, (seconds + more, other, island))

    def hop(self, here: int, there: int) -> Hop:
        """Across the narrowest place. A body may overhang by its radius, and does if it must."""
        one, other = self._islands[here], self._islands[there]
        middle = (np.maximum(one[:2], other[:2]) + np.minimum(one[3:5], other[3:5])) / 2
        near, far = np.clip(middle, one[:2], one[3:5]), np.clip(middle, other[:2], other[3:5])
        gap = float(np.linalg.norm(far - near))

        def on_top(spot: Floats) -> Point:
            return float(spot[0]), float(spot[1]), float(one[5])

        if gap < STRIDE:
            return Hop(on_top(near), 0, on_top(far))
        spare, heading = self._widest - gap, (far - near) / gap
        # The very longest jump dips below the shore, where it may graze a third island.
        foothold = spare / 2 if spare < TIGHT else spare / 3
        overhang = max(BODY_RADIUS - foothold, 0)
        lacks_run_up = APPROACH + SAFETY - BODY_RADIUS - min(one[3:5] - one[:2])
        leaves = max(overhang, min(lacks_run_up, BODY_RADIUS - SAFETY))
        length = gap - leaves - overhang
        return Hop(on_top(near + leaves * heading), length, on_top(far + INLAND * heading))

    def close(self, here: int, there: int) -> None:
        """Never try this hop again."""
        self._neighbours[here] = [hop for hop in self._hops_from(here) if hop[0] != there]

    def _hops_from(self, island: int) -> list[tuple[int, float]]:
        if island not in self._neighbours:
            widths = gaps(self._islands[island], self._islands)
            spare = np.where(widths < STRIDE, np.inf, self._widest - widths)
            level = np.abs(self._islands[:, 5] - self._islands[island, 5]) < 1
            others = np.flatnonzero(level & (spare >= self._slack))
            others = others[np.argsort(widths[others], kind="stable")[:NEIGHBOURS]]
            costs = (
                HOP_SECONDS + widths[others] / RUN_SPEED + TIGHT_SECONDS * (spare[others] < TIGHT)
            )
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
