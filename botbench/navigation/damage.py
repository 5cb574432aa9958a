"""The damage that a plan must allow for."""

import numpy as np

from botbench.core.known_map import KnownMap
from botbench.core.ranges import Ints
from botbench.core.rules import DECISION_SECONDS, RESPAWN_SECONDS, RUN_SPEED, crossing_damage
from botbench.core.sweep import Floats

TICK_MARGIN = 22.0
"""A twentieth of a second's run. A crossing that ends this close before a hit is charged for it."""


def planned_hits(wet_length: float) -> int:
    """The most hits that one unbroken stretch can cost, wherever the pain timer stands."""
    return crossing_damage(wet_length + TICK_MARGIN, 1) if wet_length > 0 else 0


def is_clear_of_tick(wet_length: float) -> bool:
    """Whether a run that is a little longer or shorter takes the same hits."""
    return crossing_damage(wet_length - TICK_MARGIN, 1) == planned_hits(wet_length)


def hits(wet_lengths: Floats | Ints) -> Ints:
    """`planned_hits` of each length."""
    distinct, places = np.unique(wet_lengths, return_inverse=True)
    return np.array([planned_hits(length) for length in distinct.tolist()], np.int64)[places]


def edge_costs(known: KnownMap) -> Ints:
    return np.ceil(np.round(known.lengths, 3)).astype(np.int64)


def reentry_damage(known: KnownMap) -> Ints:
    """One more hit for each edge that is wet at both ends and dry in between."""
    wet_ends = known.wet_points[known.edges[:, :2]].all(axis=1)
    return known.hazards * (wet_ends & (known.wet_lengths < known.lengths - 0.1))


def edge_damage(known: KnownMap) -> Ints:
    """Each edge on its own, as if the bot entered the liquid afresh."""
    liquid = known.hazards * hits(known.wet_lengths) + reentry_damage(known)
    return liquid + known.drain * hits(known.lengths)


def fetching_drain(known: KnownMap, medkits: Ints, flag: int, ends: Ints) -> Ints:
    """What a drain takes at medkits, charged to the edges with these `ends`.

    Stepping aside falls partly before and partly after the healing, so edges both in and out pay
    for it. Edges in also pay for the wait, should the bot be back from the flag before the medkit.
    """
    count = len(known.points)
    places = np.array([known.items[item].node for item in medkits], np.int64)
    spots = np.array([known.items[item].position for item in medkits]).reshape(-1, 3)
    aside = np.linalg.norm(spots - known.points[places], axis=1)
    stepping = np.bincount(places, 2 * (aside + RUN_SPEED * DECISION_SECONDS), count)
    waiting = np.zeros(count)
    to_flag = np.linalg.norm(known.points[places] - known.points[flag], axis=1)
    waiting[places] = RESPAWN_SECONDS * RUN_SPEED - 2 * to_flag
    return known.drain * (hits(stepping)[ends].sum(axis=1) + hits(waiting)[ends[:, 1]])
