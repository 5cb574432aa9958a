"""Means, shares and paired differences, each with its 95% confidence interval."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import ndtri, stdtrit

UPPER_TAIL = 0.975
Key = TypeVar("Key", bound=Hashable)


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


def mean(values: Sequence[float]) -> Estimate | None:
    """Student's t interval."""
    count = len(values)
    if count == 0:
        return None
    sample = np.asarray(values, dtype=np.float64)
    centre = float(sample.mean())
    if count == 1:
        return Estimate(centre, None, None, count)
    margin = float(stdtrit(count - 1, UPPER_TAIL) * sample.std(ddof=1)) / math.sqrt(count)
    return Estimate(centre, centre - margin, centre + margin, count)


def share(hits: int, count: int) -> Estimate | None:
    """Wilson's interval, which stays honest at none and at all."""
    if count == 0:
        return None
    square = float(ndtri(UPPER_TAIL)) ** 2
    centre = (hits + square / 2) / (count + square)
    margin = math.sqrt(square * (hits * (count - hits) / count + square / 4)) / (count + square)
    value = hits / count
    low, high = max(0.0, centre - margin), min(1.0, centre + margin)
    return Estimate(value, min(low, value), max(high, value), count)


def paired_difference(first: Mapping[Key, float], second: Mapping[Key, float]) -> Estimate | None:
    """The mean of first minus second, over the instances that both have."""
    return mean([value - second[key] for key, value in first.items() if key in second])


def median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if len(values) else None
