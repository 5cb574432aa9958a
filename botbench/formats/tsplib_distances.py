"""TSPLIB's distance functions, for all pairs at once. The library's take one pair a call."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

_PI = 3.141592
"""As TSPLIB defines it. The published optima depend on these digits."""
_EARTH_RADIUS = 6378.388
_BLOCK_ROWS = 2
"""So few that the intermediate tables stay in the cache."""


def _gaps(some: Table, others: Table) -> Table:
    """Indexed by axis, then by the two cities."""
    return np.abs(some.T[:, :, None] - np.ascontiguousarray(others.T)[:, None, :])


def _squared(some: Table, others: Table) -> Table:
    return np.square(_gaps(some, others)).sum(axis=0)


def _nearest(lengths: Table) -> Table:
    return np.floor(lengths + 0.5)


def _radians(points: Table) -> Table:
    """From degrees and minutes, written as DDD.MM."""
    degrees = np.trunc(points)
    return _PI * (degrees + 5 * (points - degrees) / 3) / 180


def _geographical(some: Table, others: Table) -> Table:
    here, there = _radians(some), _radians(others)
    q2, q1 = np.cos(_gaps(here, there))
    q3 = np.cos(here[:, :1] + there[:, 0])
    angle = np.arccos(np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1))
    return np.floor(_EARTH_RADIUS * angle + 1)


_IN_ANY_SPACE: dict[str, Callable[[Table, Table], Table]] = {
    "EUC": lambda some, others: _nearest(np.sqrt(_squared(some, others))),
    "MAN": lambda some, others: _nearest(_gaps(some, others).sum(axis=0)),
    "MAX": lambda some, others: _nearest(_gaps(some, others).max(axis=0)),
}
FUNCTIONS = {
    **{f"{name}_{axes}D": rule for name, rule in _IN_ANY_SPACE.items() for axes in (2, 3)},
    "CEIL_2D": lambda some, others: np.ceil(np.sqrt(_squared(some, others))),
    "ATT": lambda some, others: np.ceil(np.sqrt(_squared(some, others) / 10)),
    "GEO": _geographical,
}

# A triangle read by columns is the opposite triangle read by rows.
_TRIANGLES = {
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), np.greater),
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), np.less),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), np.greater_equal),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), np.less_equal),
}
LAYOUTS = ("FULL_MATRIX", *_TRIANGLES)


def from_points(function: str, points: Table) -> Table:
    matrix = np.empty((len(points), len(points)))
    for top in range(0, len(points), _BLOCK_ROWS):
        rows = slice(top, top + _BLOCK_ROWS)
        matrix[rows] = FUNCTIONS[function](points[rows], points)
    return matrix


def weight_count(layout: str, size: int) -> int:
    if layout == "FULL_MATRIX":
        return size * size
    return size * (size + 1 if "DIAG" in layout else size - 1) // 2


def from_weights(layout: str, size: int, weights: Table) -> Table:
    if layout == "FULL_MATRIX":
        return weights.reshape(size, size)
    matrix, cities = np.zeros((size, size)), np.arange(size)
    triangle = _TRIANGLES[layout](cities[:, None], cities)
    matrix[triangle] = matrix.T[triangle] = weights
    return matrix
