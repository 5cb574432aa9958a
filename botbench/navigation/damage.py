"""The damage that a plan must allow for.

Time in the water is measured as a length at full speed: the wet length, and what starts and turns
lose by the rules in `core.rules`. `bots.follower` keeps to what is assumed here: it runs through
points in the water, and halts before it turns into the water from dry ground.
"""

from collections.abc import Callable

import numpy as np

from botbench.core import rules
from botbench.core.known_map import KnownMap
from botbench.core.ranges import Ints, matches
from botbench.core.rules import DECISION_SECONDS, RESPAWN_SECONDS, RUN_SPEED, crossing_damage
from botbench.core.sweep import Floats

TICK_MARGIN = 22.0
"""A twentieth of a second's run. A crossing that ends this close before a hit is charged for it."""
HALT_LOSS = 2 * rules.RUN_UP + RUN_SPEED * DECISION_SECONDS
"""The most that braking, waiting for a decision and starting again can lose."""


def planned_hits(wet_length: float) -> int:
    """The most hits that one unbroken stretch can cost, wherever the pain timer stands."""
    return crossing_damage(wet_length + TICK_MARGIN, 1) if wet_length > 0 else 0


def is_clear_of_tick(wet_length: float) -> bool:
    """Whether a run that is a little longer or shorter takes the same hits."""
    return crossing_damage(wet_length - TICK_MARGIN, 1) == planned_hits(wet_length)


def hits(wet_lengths: Floats | Ints) -> Ints:
    """`planned_hits` of each length."""
    return _each(planned_hits, wet_lengths).astype(np.int64)


def _each(rule: Callable[[float], float], values: Floats | Ints) -> Floats:
    """Levels repeat few lengths many times."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([rule(value) for value in distinct.tolist()], np.float64)[places]


def edge_costs(known: KnownMap) -> Ints:
    return np.ceil(np.round(known.lengths, 3)).astype(np.int64)


def reentry_damage(known: KnownMap) -> Ints:
    """One more hit for each edge that is wet at both ends and dry in between."""
    wet_ends = known.wet_points[known.edges[:, :2]].all(axis=1)
    return known.hazards * (wet_ends & (known.wet_lengths < known.lengths - 0.1))


def edge_damage(known: KnownMap, stops: Ints) -> Ints:
    """Each edge on its own, as if the bot entered the liquid afresh.

    In the water a route neither halts nor turns back, except at these `stops`.
    """
    origins = known.edges[:, 0]
    runs_on = known.wet_points[origins] & ~np.isin(origins, stops)
    # Two edges in a row hold two margins and need only one, so the other pays towards the turn.
    turning = np.maximum(_sharpest_turn_losses(known) - TICK_MARGIN, 0)
    wading = known.wet_lengths + np.where(runs_on, turning, start_losses(known))
    liquid = known.hazards * hits(wading) + reentry_damage(known)
    return liquid + known.drain * hits(known.lengths + HALT_LOSS)


def start_losses(known: KnownMap) -> Floats:
    """What each edge loses in the water if a crossing begins with it.

    From dry ground the body starts from rest. Only an edge that ends in the water tells how long
    its dry run-up is. In the water the body may be at rest or running any way.
    """
    from_water, to_water = known.wet_points[known.edges[:, :2]].T
    from_dry = _each(rules.start_loss, (known.lengths - known.wet_lengths) * to_water)
    anyhow = max(rules.start_loss(), rules.turn_loss(180, known.ground_friction))
    return np.where(from_water, anyhow, from_dry) * (known.wet_lengths > 0)


def headings(known: KnownMap) -> Floats:
    """Of each edge, in degrees."""
    dx, dy, _ = (known.points[known.edges[:, 1]] - known.points[known.edges[:, 0]]).T
    return np.degrees(np.arctan2(dy, dx))


def turn_losses(before: Floats, after: Floats, friction: float) -> Floats:
    """Of turning from each heading to the one beside it."""
    degrees = np.ceil(np.abs((after - before + 180) % 360 - 180) - 1e-6).astype(np.int64)
    losses = np.zeros(181)
    for angle in np.flatnonzero(np.bincount(degrees)).tolist():
        losses[angle] = rules.turn_loss(angle, friction)
    return losses[degrees]


def _sharpest_turn_losses(known: KnownMap) -> Floats:
    """For each edge that leaves a point in the water, the worst turn onto it but a turn back."""
    origins, targets = known.edges[:, :2].T
    leaving = np.flatnonzero(known.wet_points[origins])
    leaving = leaving[np.argsort(origins[leaving], kind="stable")]
    before, slots = matches(targets, origins[leaving])
    onward = origins[before] != targets[leaving[slots]]
    before, after = before[onward], leaving[slots[onward]]
    worst, heading = np.zeros(len(origins)), headings(known)
    np.maximum.at(worst, after, turn_losses(heading[before], heading[after], known.ground_friction))
    return worst


def fetching_drain(known: KnownMap, medkits: Ints, flag: int, ends: Ints) -> Ints:
    """What a drain takes at medkits, charged to the edges with these `ends`.

    Stepping aside falls partly before and partly after the healing, so edges both in and out pay
    for it. Edges in also pay for the wait, should the bot be back from the flag before the medkit.
    """
    count = len(known.points)
    places = np.array([known.items[item].node for item in medkits], np.int64)
    spots = np.array([known.items[item].position for item in medkits]).reshape(-1, 3)
    aside = np.linalg.norm(spots - known.points[places], axis=1)
    stepping = np.bincount(places, 2 * (aside + HALT_LOSS), count)
    waiting = np.zeros(count)
    to_flag = np.linalg.norm(known.points[places] - known.points[flag], axis=1)
    waiting[places] = RESPAWN_SECONDS * RUN_SPEED - 2 * to_flag
    return known.drain * (hits(stepping)[ends].sum(axis=1) + hits(waiting)[ends[:, 1]])
