"""The geometry of jumping between islands."""

from math import dist

import numpy as np
from numpy.typing import NDArray

from botbench.core.sweep import contacts
from botbench.sim.observer import islands_under
from botbench.sim.protocol import Point

SAFETY = 1.0


def top_centres(islands: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([(islands[:, :2] + islands[:, 3:5]) / 2, islands[:, 5]])


def island_at(islands: NDArray[np.float64], position: Point) -> int | None:
    under = np.flatnonzero(islands_under(islands, position))
    return int(under[0]) if len(under) else None


def last_overhang(island: NDArray[np.float64], start: Point, target: Point) -> Point:
    """The last spot on the way from `start` to `target` where a body still stands on the island."""
    way = np.array([start, target])
    way[:, 2] = (island[2] + island[5]) / 2
    leaves = contacts(way[:1], way[1:], island[None])[3].max(initial=0)
    x, y, _ = way[0] + (way[1] - way[0]) * (leaves - SAFETY / dist(*way))
    return float(x), float(y), float(island[5])
