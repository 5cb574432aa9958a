"""Means, shares and paired differences, each with its 95% confidence interval.

They come from `scipy.special`, as importing `scipy.stats` would add a sixth to a short tournament.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaincinv, stdtrit

TAIL = 0.025
"""The chance left out on each side."""


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are None when one observation cannot give an interval."""

    value: float
    low: float | None
    high: float | None
    count: int
    p_value: float | None = None
    """Of an exact test, which then takes the interval's place."""

    @property
    def excludes_zero(self) -> bool:
        if self.p_value is not None:
            return self.p_value < 2 * TAIL
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def mean(
    values: Sequence[float] | NDArray[np.float64], least: float = -math.inf, most: float = math.inf
) -> Estimate | None:
    """Student's t interval, cut to the values that are possible."""
    if len(values) < 2:
        return Estimate(float(values[0]), None, None, 1) if len(values) else None
    centre, error = float(np.mean(values)), np.std(values, ddof=1) / math.sqrt(len(values))
    ends = centre + error * stdtrit(len(values) - 1, [TAIL, 1 - TAIL])
    low, high = ends.clip(min(least, centre), max(most, centre)).tolist()
    return Estimate(centre, low, high, len(values))


def share(hits: int, count: int) -> Estimate | None:
    """Clopper and Pearson's exact interval."""
    if count == 0:
        return None
    low = betaincinv(hits, count - hits + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, count - hits, 1 - TAIL) if hits < count else 1
    return Estimate(hits / count, float(low), float(high), count)


def paired(differences: NDArray[np.float64], limit: float = math.inf) -> Estimate | None:
    """The mean of differences that cannot exceed `limit` either way.

    Where those that are not zero have one size, as between yes and no, Student's t is far too
    sure of itself. They get the exact sign test, which for yes and no is McNemar's.
    """
    unequal = differences[differences != 0]
    if not len(differences) or len(np.unique(abs(unequal))) > 1:
        return mean(differences, -limit, limit)
    fewer = min((unequal > 0).sum(), (unequal < 0).sum())
    p_value = min(1, 2 * bdtr(fewer, len(unequal), 0.5))
    return Estimate(float(differences.mean()), None, None, len(differences), float(p_value))


def median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if len(values) else None
