"""The tour problem: the shortest closed tour through every city."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.core.limits import MAX_CITIES


@dataclass(frozen=True, eq=False)
class TourProblem:
    kind: ClassVar[str] = "tour"

    distances: NDArray[np.float64]
    """Square, with `inf` where there is no path and zeros on the diagonal. Lists are converted."""
    names: tuple[str, ...] = ()
    """What messages call the cities."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "distances", _matrix(self.distances))
        if self.names and len(self.names) != len(self.distances):
            raise InputError(f"names: {len(self.names)} names for {len(self.distances)} cities")

    def name(self, city: int) -> str:
        return self.names[city] if self.names else f"city {city}"

    @cached_property
    def whole(self) -> bool:
        return bool((self.distances == np.floor(self.distances)).all())

    @cached_property
    def symmetric(self) -> bool:
        return bool((self.distances == self.distances.T).all())


def _matrix(rows: Any) -> NDArray[np.float64]:
    try:
        size, widths = len(rows), [len(row) for row in rows]
    except TypeError:
        raise InputError("distances: expected a square matrix") from None
    if size > MAX_CITIES:
        raise InputError(f"distances: {size:,} cities is more than the limit of {MAX_CITIES:,}")
    for row, width in enumerate(widths):
        if width != size:
            raise InputError(f"distances[{row}]: {width} entries, but there are {size} cities")
    if not isinstance(rows, np.ndarray) or rows.dtype == object:
        rows = [[np.inf if entry is None else entry for entry in row] for row in rows]
    try:
        matrix = np.array(rows, dtype=np.float64, order="C").reshape(size, size)
    except (ValueError, TypeError, OverflowError):
        raise InputError("distances: every entry must be a number, or null for no path") from None
    for row, column in np.argwhere(~(matrix >= 0))[:1]:
        raise InputError(
            f"distances[{row}][{column}]: must be zero or more, not {matrix[row, column]:g}"
        )
    np.fill_diagonal(matrix, 0)
    return matrix
