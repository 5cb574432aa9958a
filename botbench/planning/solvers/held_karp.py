"""`held-karp`: a table of shortest paths from the last city through each subset of the others.

The first few cities are "low" and the rest "high". A block holds the paths for one set of high
cities with every set of low ones, so all steps to or from a high city work on whole rows, as
vector instructions. Only paths that end at a high city are stored, and tracing the tour back
works the others out again.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours import Costs, Found, OutOfTime
from botbench.planning.solvers.tours.kernels import Ints, lowest_bit

_BLOCKS_PER_CALL = 64
_WORK_PER_BLOCK = 8

Lengths = NDArray[Any]
_LOW_CITIES = 8


class _Paths(NamedTuple):
    legs: Lengths
    table: Lengths
    """By high end, the other high cities, and the low cities."""
    ends: Lengths
    """The block in hand, by end and low cities. Where the end is not among them, `endless`."""
    arrivals: Lengths
    """For each low city, the shortest way there that comes straight from a high one."""
    endless: int


class TableTooLarge(Exception):
    pass


def search(costs: Costs, deadline: Deadline, memory_mb: float) -> Found:
    size = len(costs.matrix)
    entry = np.int32 if size * (costs.missing or costs.longest) < 2**31 else np.int64
    check_memory(size, entry, memory_mb)
    tour = shortest_tour(costs.matrix, entry, deadline)
    return Found(tour, costs.length(tour), {"expansions": (size - 1) * 2 ** (size - 2)})


def check_memory(size: int, entry: type, memory_mb: float) -> None:
    if size > 3 and math.prod(_table_shape(size)) * np.dtype(entry).itemsize > memory_mb * 1e6:
        raise TableTooLarge(
            f"the table for {size:,} cities does not fit in {memory_mb:g} MB; "
            "branch-cut proves larger tours"
        )


def _table_shape(size: int) -> tuple[int, int, int]:
    """High cities, sets of the other high cities, and sets of low cities."""
    lows = min(_LOW_CITIES, size - 2)
    highs = size - 1 - lows
    return highs, 2 ** (highs - 1), 2**lows


def shortest_tour(matrix: Ints, entry: type, deadline: Deadline) -> list[int]:
    """`entry` is an integer type that holds the length of any tour."""
    shape, home = _table_shape(len(matrix)), len(matrix) - 1
    highs, _, width = shape
    endless = np.iinfo(entry).max - int(matrix.max())
    ends: Lengths = np.full((home, width), endless, entry)
    arrivals: Lengths = np.empty((home - highs, width), entry)
    paths = _Paths(matrix.astype(entry), np.empty(shape, entry), ends, arrivals, endless)
    for first in range(0, 2**highs, _BLOCKS_PER_CALL):
        if first and deadline.expired():
            raise OutOfTime
        stop = min(first + _BLOCKS_PER_CALL, 2**highs)
        _fill_blocks(paths, first, stop)
        deadline.spend((stop - first) * _WORK_PER_BLOCK)
    return _trace_back(paths, matrix)


def _trace_back(paths: _Paths, matrix: Ints) -> list[int]:
    tour, left = [len(paths.ends)], list(range(len(paths.ends)))
    while left:
        high, low = divmod(sum(1 << city for city in left), paths.ends.shape[1])
        _fill_blocks(paths, high, high + 1)
        tour.append(left.pop((paths.ends[left, low] + matrix[left, tour[-1]]).argmin()))
    tour.reverse()
    return tour[tour.index(0) :] + tour[: tour.index(0)]


@kernel
def _fill_blocks(paths: _Paths, first: int, stop: int) -> None:
    lows, highs = len(paths.arrivals), len(paths.table)
    for high in range(first, stop):
        for bit in range(highs):
            if high >> bit & 1:
                stored, row = paths.table[bit, _without(high, bit)], paths.ends[lows + bit]
                for low in range(len(row)):
                    row[low] = stored[low]
        for city in range(lows):
            _arrive(paths, paths.arrivals[city], city, high, high << lows)
        _extend_among_low_cities(paths)
        everyone = high << lows | (1 << lows) - 1
        for bit in range(highs):
            if not high >> bit & 1:
                _arrive(paths, paths.table[bit, _without(high, bit)], lows + bit, high, everyone)


@step
def _without(cities: int, bit: int) -> int:
    """The set with one bit squeezed out, which halves the table."""
    return cities & ((1 << bit) - 1) | cities >> (bit + 1) << bit


@step
def _arrive(paths: _Paths, row: Lengths, city: int, high: int, origins: int) -> None:
    """For each set of low cities, the shortest way on to `city` from one of the `origins`."""
    for low in range(len(row)):
        row[low] = paths.endless
    if high == 0:
        row[0] = paths.legs[-1, city]
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        so_far, leg = paths.ends[origin], paths.legs[origin, city]
        for low in range(len(row)):
            row[low] = min(row[low], row.dtype.type(so_far[low] + leg))


@step
def _extend_among_low_cities(paths: _Paths) -> None:
    everyone = paths.ends.shape[1] - 1
    for low in range(everyone):
        outside = everyone - low
        while outside:
            city = lowest_bit(outside)
            outside &= outside - 1
            shortest, origins = np.int64(paths.arrivals[city, low]), low
            while origins:
                origin = lowest_bit(origins)
                origins &= origins - 1
                shortest = min(shortest, paths.ends[origin, low] + paths.legs[origin, city])
            paths.ends[city, low | 1 << city] = shortest
