"""A beam search over orders of medkits.

Layer n holds lives that have taken n medkits. Each goes on to every medkit, waits if that is not
back yet, and is dropped if it dies first. Lives at the same medkit that have left the same others
empty face much the same future, so only the healthiest of them stays. Of the rest the beam keeps
the healthiest at each medkit, since a long walk to a richer part of the map looks bad at first.
The work is `depth` x `width` x medkits, whatever the clock says.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.rules import RESPAWN_SECONDS
from botbench.planning.survival.problem import Floats, Pickup, SurvivalProblem

Ints = NDArray[np.int64]

MAX_MEDKITS = 48
"""A life's medkit and the set of empty ones fit in one integer."""
SOON = 5.0
"""A medkit that returns within this many seconds does not count as empty."""


class Lives(NamedTuple):
    parent: Ints
    """The row in the layer before."""
    at: Ints
    time: Floats
    health: Floats

    def only(self, rows: Ints) -> "Lives":
        return Lives(self.parent[rows], self.at[rows], self.time[rows], self.health[rows])


def best_schedule(problem: SurvivalProblem, depth: int, width: int) -> list[Pickup]:
    """The healthiest life found with `depth` pickups or, if none gets that far, the longest."""
    medkits = len(problem.heals)
    if medkits > MAX_MEDKITS:
        raise ValueError(f"{medkits} medkits is more than the limit of {MAX_MEDKITS}")
    start = np.array([medkits])
    layers = [Lives(start, start, np.zeros(1), np.array([problem.health], float))]
    back_at = problem.back_in[None].astype(float)
    for _ in range(depth):
        lives = _successors(problem, layers[-1], back_at)
        if not len(lives.at):
            return _schedule(layers, *_last_to_die(layers, problem.drain))
        lives = lives.only(np.argsort(-lives.health, kind="stable"))
        back_at = back_at[lives.parent]
        back_at[np.arange(len(back_at)), lives.at] = lives.time + RESPAWN_SECONDS
        kept = _varied(lives, back_at, max(width // medkits, 1))
        layers.append(lives.only(kept))
        back_at = back_at[kept]
    return _schedule(layers, depth, int(layers[-1].health.argmax()))


def _successors(problem: SurvivalProblem, lives: Lives, back_at: Floats) -> Lives:
    now = lives.time[:, None]
    time = np.maximum(now + problem.seconds[lives.at], back_at)
    left = lives.health[:, None] - problem.drain * (time - now) - problem.damage[lives.at]
    parent, at = np.nonzero(left > 0)
    left = left[parent, at]
    health = np.maximum(left, np.minimum(left + problem.heals[at], problem.caps[at]))
    return Lives(parent, at, time[parent, at], health)


def _varied(lives: Lives, back_at: Floats, quota: int) -> Ints:
    """Given the healthiest first: the first of each kind, and at most `quota` at a medkit."""
    medkits = back_at.shape[1]
    empty = (back_at > lives.time[:, None] + SOON) @ (1 << np.arange(medkits))
    firsts = np.unique(lives.at << medkits | empty, return_index=True)[1]
    rows = firsts[np.lexsort((firsts, lives.at[firsts]))]
    at = lives.at[rows]
    return rows[np.arange(len(rows)) - np.searchsorted(at, at) < quota]


def _last_to_die(layers: list[Lives], drain: float) -> tuple[int, int]:
    ends = [lives.time + lives.health / drain for lives in layers]
    layer = int(np.argmax([end.max() for end in ends]))
    return layer, int(ends[layer].argmax())


def _schedule(layers: list[Lives], last: int, row: int) -> list[Pickup]:
    pickups = []
    for lives in layers[last:0:-1]:
        pickups.append(Pickup(int(lives.at[row]), float(lives.time[row]), float(lives.health[row])))
        row = lives.parent[row]
    return pickups[::-1]
