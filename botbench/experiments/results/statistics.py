"""Means, shares and paired differences, each with its 95% confidence interval.

SciPy's statistics take half a second to import, so they are loaded when first needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95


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
            return self.p_value < 1 - CONFIDENCE
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def mean(
    values: Sequence[float] | NDArray[np.float64], least: float = -math.inf, most: float = math.inf
) -> Estimate | None:
    """Student's t interval, cut to the values that are possible."""
    from scipy.stats import t

    if len(values) < 2:
        return Estimate(float(values[0]), None, None, 1) if len(values) else None
    centre, error = float(np.mean(values)), np.std(values, ddof=1) / math.sqrt(len(values))
    ends = centre + error * np.array(t.interval(CONFIDENCE, len(values) - 1))
    low, high = ends.clip(min(least, centre), max(most, centre)).tolist()
    return Estimate(centre, low, high, len(values))


def share(hits: int, count: int) -> Estimate | None:
    """Wilson's interval, which stays honest at none and at all."""
    from scipy.stats import binomtest

    if count == 0:
        return None
    low, high = binomtest(hits, count).proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(hits / count, float(low), float(high), count)


def paired(differences: NDArray[np.float64], limit: float = math.inf) -> Estimate | None:
    """The mean of differences that cannot exceed `limit` either way.

    Where those that are not zero have one size, as between yes and no, Student's t is far too
    sure of itself. They get the exact sign test, which for yes and no is McNemar's.
    """
    from scipy.stats import binomtest

    unequal = differences[differences != 0]
    if not len(differences) or len(np.unique(abs(unequal))) > 1:
        return mean(differences, -limit, limit)
    p_value = binomtest(int((unequal > 0).sum()), len(unequal)).pvalue if len(unequal) else 1
    return Estimate(float(differences.mean()), None, None, len(differences), float(p_value))


def median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if len(values) else None
