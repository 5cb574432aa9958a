"""Means and shares, each with its 95% confidence interval.

SciPy's statistics take half a second to import, so they are loaded when first needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are None when one observation cannot give an interval."""

    value: float
    low: float | None
    high: float | None
    count: int

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def mean(
    values: Sequence[float], least: float = -math.inf, most: float = math.inf
) -> Estimate | None:
    """Student's t interval, cut to the values that are possible."""
    from scipy.stats import t

    if len(values) < 2:
        return Estimate(values[0], None, None, 1) if values else None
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


def median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if len(values) else None
