"""Which islands a bot could get to under a level's gravity."""

from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from botbench.core import rules
from botbench.core.level import Level
from botbench.sim.observer import islands_under

NEIGHBOURS = 32
"""Jumps are tried to this many of the nearest islands; farther ones are reached through them."""


def reachable_islands(level: Level) -> NDArray[np.bool_]:
    """The islands joined to a start by best-timed double jumps from overhang to overhang."""
    boxes, count = level.islands, len(level.islands)
    if count == 0:
        return np.zeros(0, np.bool_)
    headroom = level.room[5] - boxes[:, 5].max() - rules.BODY_HEIGHT
    longest = longest_jump(-level.physics.gravity[2], level.physics.terminal_velocity, headroom)
    centres = (boxes[:, :2] + boxes[:, 3:5]) / 2
    targets = _nearest(centres, centres)
    origins = np.broadcast_to(np.arange(count)[:, None], targets.shape)
    possible = gaps(boxes[origins], boxes[targets]) < longest + 2 * rules.BODY_RADIUS
    jumps = (np.ones(possible.sum()), (origins[possible], targets[possible]))
    groups = connected_components(coo_array(jumps, shape=(count, count)), directed=False)[1]
    starts = level.nav.points[[start.node for start in level.starts]]
    near = _nearest(centres, starts[:, :2])
    return np.isin(groups, groups[near[islands_under(boxes[near], starts[:, None])]])


def _nearest(centres: NDArray[np.float64], places: NDArray[np.float64]) -> NDArray[np.int64]:
    """A row of islands for each place."""
    found = KDTree(centres).query(places, min(NEIGHBOURS, len(centres)))[1]
    return np.reshape(found, (len(places), -1))


def gaps(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """The shortest distance between boxes, seen from above."""
    apart = np.maximum(first[..., :2] - second[..., 3:5], second[..., :2] - first[..., 3:5])
    return np.linalg.norm(np.maximum(apart, 0), axis=-1)


def longest_jump(gravity: float, terminal_velocity: float = inf, headroom: float = inf) -> float:
    """On level ground. The second jump is best made just as the first would land."""
    if gravity <= 0:
        return inf
    speeds = (rules.JUMP_SPEED, rules.SECOND_JUMP_SPEED)
    seconds = sum(air_time(v, gravity, terminal_velocity, max(headroom, 0)) for v in speeds)
    return rules.RUN_SPEED * seconds


def air_time(speed: float, gravity: float, terminal_velocity: float, headroom: float) -> float:
    height = min(speed**2 / (2 * gravity), headroom)
    rising = (speed - sqrt(max(speed**2 - 2 * gravity * height, 0))) / gravity
    landing_speed = min(sqrt(2 * gravity * height), terminal_velocity)
    steady = (height - landing_speed**2 / (2 * gravity)) / terminal_velocity
    return rising + landing_speed / gravity + steady
