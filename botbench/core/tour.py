"""The tour problem: the shortest closed tour through every city."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core.check import PlanCost, Problem, checked_index, is_list
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.limits import MAX_CITIES

MAX_DISTANCE = 1e300
"""No tour of such legs overflows a float."""
_ALWAYS_EXACT = 2**53


@dataclass(frozen=True, eq=False)
class TourProblem(Problem):
    """Find the shortest closed tour that visits every city once."""

    kind: ClassVar[str] = "tour"

    distances: NDArray[np.float64]
    """Square, with `inf` where there is no path and zeros on the diagonal. Lists are converted."""
    names: tuple[str, ...] = ()
    """What messages call the cities."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "distances", _matrix(self.distances))
        object.__setattr__(self, "names", tuple(self.names))
        if not all(isinstance(name, str) for name in self.names):
            raise InputError("names: expected a list of strings")
        if self.names and len(self.names) != len(self.distances):
            raise InputError(f"names: {len(self.names)} names for {len(self.distances)} cities")

    def name(self, city: int) -> str:
        return self.names[city] if self.names else f"city {city}"

    def length(self, tour: Sequence[int] | NDArray[np.int64]) -> float:
        """An exact integer if every leg is whole, and `inf` if one has no path."""
        order = np.asarray(tour, dtype=np.int64)
        legs = self.distances[order, np.concatenate((order[1:], order[:1]))]
        total = math.fsum(legs.tolist())
        if total == math.inf or (legs != np.floor(legs)).any():
            return total
        return int(total) if total < _ALWAYS_EXACT else sum(map(int, legs.tolist()))

    def replay(self, steps: Any) -> PlanCost:
        size = len(self.distances)
        order = np.array([checked_index(city, size, "city") for city in steps], dtype=np.int64)
        visits = np.bincount(order, minlength=size)
        for city in np.flatnonzero(visits != 1)[:1]:
            raise IllegalPlan(f"{self.name(city)} is visited {visits[city]} times")
        following = np.roll(order, -1)
        for leg in np.flatnonzero(np.isinf(self.distances[order, following]))[:1]:
            here, there = self.name(order[leg]), self.name(following[leg])
            raise IllegalPlan(f"there is no path from {here} to {there}")
        return PlanCost(self.length(order))

    @cached_property
    def symmetric(self) -> bool:
        return bool((self.distances == self.distances.T).all())


def _matrix(rows: Any) -> NDArray[np.float64]:
    if isinstance(rows, np.ma.MaskedArray):
        rows = rows.tolist()  # Masked entries become None, for no path.
    elif hasattr(rows, "__array__"):
        rows = np.asarray(rows)
    size = _size(rows)
    matrix = np.empty((size, size))
    for number, row in enumerate(rows):
        matrix[number] = _floats(row, number)
        if not (matrix[number].min() >= 0 and matrix[number].max() < _ALWAYS_EXACT):
            _check_range(row, matrix[number], number)
    np.fill_diagonal(matrix, 0)
    return matrix


def _size(rows: Any) -> int:
    if not is_list(rows) or not all(map(is_list, rows[: MAX_CITIES + 1])):
        raise InputError("distances: expected a square matrix")
    size = len(rows)
    if size > MAX_CITIES:
        raise InputError(f"distances: {size:,} cities is more than the limit of {MAX_CITIES:,}")
    for number, row in enumerate(rows):
        if len(row) != size:
            raise InputError(
                f"distances[{number}]: {len(row)} entries, but there are {size} cities"
            )
    return size


def _floats(row: Any, number: int) -> Any:
    if isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype.kind in "iuf":
        return row
    kinds = set(map(type, row))
    strange = {kind for kind in kinds - {type(None)} if kind is bool or not issubclass(kind, Real)}
    for column, entry in enumerate(row if strange else ()):
        if type(entry) in strange:
            raise InputError(
                f"distances[{number}][{column}]: must be a number, or null for no path, "
                f"not {reprlib.repr(entry)}"
            )
    if type(None) in kinds:
        row = [math.inf if entry is None else entry for entry in row]
    try:
        return np.array(row, dtype=np.float64)
    except OverflowError:
        raise InputError(f"distances[{number}]: an entry is beyond {MAX_DISTANCE:g}") from None


def _check_range(row: Any, floats: NDArray[np.float64], number: int) -> None:
    def fault(column: np.integer, cause: str) -> InputError:
        return InputError(f"distances[{number}][{column}]: {cause}")

    for column in np.flatnonzero(~(floats >= 0))[:1]:
        raise fault(column, f"must be zero or more, not {floats[column]:g}")
    huge = (floats >= _ALWAYS_EXACT) & (floats < math.inf)
    huge[number] = False
    for column in np.flatnonzero(huge & (floats > MAX_DISTANCE))[:1]:
        raise fault(column, f"must be at most {MAX_DISTANCE:g}; null or inf means no path")
    if isinstance(row, np.ndarray) and row.dtype.kind == "f":
        return
    for column in np.flatnonzero(huge):
        if isinstance(row[column], Integral) and int(row[column]) != int(floats[column]):
            raise fault(
                column,
                f"{row[column]} is beyond 2**53 and would be rounded; write it as a float to "
                "accept that, or as null or inf if it means no path",
            )
