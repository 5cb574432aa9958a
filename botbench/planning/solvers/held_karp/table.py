"""The table of shortest paths from the last city through each subset of the others.

`table[end, others]` is the shortest path that ends at `end` and visits `others`, a bit set from
which the bit of `end` is squeezed out. Subsets are taken in increasing order, so every row is
written once and read once from left to right, and memory streams. All the next cities of a
subset are tried at once, in a row of fixed width that compiles to vector instructions.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours.blocks import OutOfTime
from botbench.planning.solvers.tours.kernels import kernel, step

_LANES = 32
_PADDING = 80
"""Rows that lie a power of two apart would evict one another from the cache."""
_SUBSETS_PER_CALL = 2**14
_WORK_PER_SUBSET = 0.08

Table = NDArray[np.signedinteger]


def shortest_tour(matrix: NDArray[np.int64], entry: type, deadline: Deadline) -> list[int]:
    """`entry` is an integer type that holds the length of any tour."""
    home = len(matrix) - 1
    legs: Table = np.zeros((home, _LANES), entry)
    legs[:, :home] = matrix[:home, :home]
    table: Table = np.empty((home, 2 ** (home - 1) + _PADDING), entry)
    table[:, 0] = matrix[home, :home]
    for first in range(1, 2**home, _SUBSETS_PER_CALL):
        if first > 1 and deadline.expired():
            raise OutOfTime
        stop = min(first + _SUBSETS_PER_CALL, 2**home)
        _extend_paths(table, legs, np.empty(_LANES, entry), first, stop, np.iinfo(entry).max)
        deadline.spend((stop - first) * _WORK_PER_SUBSET)
    return _trace_back(table, matrix)


def _trace_back(table: Table, matrix: NDArray[np.int64]) -> list[int]:
    cities = np.arange(len(table))
    tour, subset = [len(table)], 2 ** len(table) - 1
    while subset:
        ends = cities[subset >> cities & 1 == 1]
        lengths = table[ends, _without(subset, ends)] + matrix[ends, tour[-1]]
        tour.append(int(ends[lengths.argmin()]))
        subset -= 1 << tour[-1]
    tour.reverse()
    return tour[tour.index(0) :] + tour[: tour.index(0)]


@step
def _without(subset: int, city: Any) -> Any:
    return subset & ((1 << city) - 1) | subset >> (city + 1) << city


@kernel
def _extend_paths(
    table: Table, legs: Table, shortest: Table, first: int, stop: int, endless: int
) -> None:
    """Extend the paths through each subset by every city outside it."""
    everyone = (1 << len(table)) - 1
    lanes = len(shortest)  # A constant would be unrolled instead of vectorised.
    for subset in range(first, stop):
        for city in range(lanes):
            shortest[city] = endless
        ends = subset
        while ends:
            end = trailing_zeros(ends)
            ends &= ends - 1
            so_far = table[end, np.uint64(_without(subset, end))]
            for city in range(lanes):
                shortest[city] = min(shortest[city], table.dtype.type(so_far + legs[end, city]))
        outside = everyone - subset
        while outside:
            city = trailing_zeros(outside)
            outside &= outside - 1
            table[city, np.uint64(_without(subset, city))] = shortest[city]
