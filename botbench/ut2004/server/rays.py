"""Straight lines against a level's fixed geometry, for the TRACE commands."""

from typing import NamedTuple

import numpy as np

from botbench.core.level import Level
from botbench.sim.protocol import Point

_BEYOND = 1e12


class Hit(NamedTuple):
    location: Point
    normal: Point


class Rays:
    def __init__(self, level: Level) -> None:
        # What lies outside the room is six more boxes.
        outside = np.tile([-_BEYOND] * 3 + [_BEYOND] * 3, (6, 1))
        outside[range(6), [3, 4, 5, 0, 1, 2]] = level.room
        boxes = np.vstack([outside, level.solids, level.islands])
        self._low, self._high = boxes[:, :3].T.copy(), boxes[:, 3:].T.copy()

    def cast(self, start: Point, end: Point) -> Hit | None:
        """The first solid on the way: the line is in a box while it is between all its planes."""
        origin, target = np.array(start)[:, None], np.array(end)[:, None]
        near = (self._low < np.maximum(origin, target)) & (self._high > np.minimum(origin, target))
        boxes = near.all(axis=0)
        ray = target - origin
        with np.errstate(divide="ignore", over="ignore"):
            lows, highs = (
                (self._low[:, boxes] - origin) / ray,
                (self._high[:, boxes] - origin) / ray,
            )
        enters, leaves = np.minimum(lows, highs), np.maximum(lows, highs).min(axis=0)
        shares = np.where(enters.max(axis=0) < leaves, enters.max(axis=0), np.inf)
        if not (shares <= 1).any():
            return None
        box = shares.argmin()
        axis = enters[:, box].argmax()
        normal = np.where(np.arange(3) == axis, -np.sign(ray[:, 0]), 0.0)
        location = (origin + max(shares[box], 0.0) * ray)[:, 0]
        return Hit(tuple(location.tolist()), tuple(normal.tolist()))
