"""The inverse of a simplex basis: sparse triangular factors, and one update for each later pivot.

Factoring puts the rows and the basic variables in the order of elimination. Solves work on vectors
in that order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, kernel, step
from botbench.planning.solvers.tours.kernels import Floats, Ints, lowest_bit

MOST_UPDATES = 64
TINY = 1e-14
"""Anything smaller is a rounding error."""
_CANCELLED = 1e-12
"""So is a difference that is this much smaller than its terms."""
_STABLE = 0.1
"""A pivot is at least this share of the largest entry of its row or column."""
_GONE = 2**40
_ROWS, _COLUMNS = 0, 1


class Sparse(NamedTuple):
    """A matrix, compressed line by line."""

    starts: NDArray[np.uint32]
    places: NDArray[np.uint32]
    values: Floats

    @classmethod
    def blank(cls, lines: int, entries: int) -> "Sparse":
        return cls(np.zeros(lines + 2, np.uint32), np.empty(entries, np.uint32), np.empty(entries))


class Factors(NamedTuple):
    """The basis is L D U, with ones on the diagonals of L and U."""

    lower_columns: Sparse
    lower_rows: Sparse
    upper_rows: Sparse
    upper_columns: Sparse
    inverse_diagonal: Floats
    order: Ints
    """The row and the column of each pivot."""
    rank: Ints
    """The inverse of `order`."""
    updates: Floats
    """The columns that have entered since, each in terms of the basis before it."""
    replaced: Ints
    """The place that each of them took."""

    @classmethod
    def blank(cls, size: int) -> "Factors":
        triangles = [Sparse.blank(size, size * size // 2) for _ in range(4)]
        permutations = np.empty((2, 2, size), np.int64)
        updates = np.empty((MOST_UPDATES, size)), np.empty(MOST_UPDATES, np.int64)
        return cls(*triangles, np.empty(size), *permutations, *updates)


class Remainder(NamedTuple):
    """The part of the basis that is still to be eliminated. Factoring leaves it empty."""

    values: Floats
    patterns: Ints
    """For each row and for each column, the bit set of its entries."""
    counts: Ints
    found: Ints

    @classmethod
    def blank(cls, size: int) -> "Remainder":
        patterns = np.zeros((2, size, size // 64 + 1), np.int64)
        return cls(np.zeros((size, size)), patterns, *np.zeros((2, 2, size), np.int64))


@inlined
def add_line(matrix: Sparse, line: int, factor: float, vector: Floats) -> None:
    for entry in range(matrix.starts[line], matrix.starts[line + 1]):
        vector[matrix.places[entry]] += factor * matrix.values[entry]


@kernel
def transpose(matrix: Sparse, lines: int, width: int, result: Sparse) -> None:
    starts = result.starts
    for place in range(width + 2):
        starts[place] = 0
    for entry in range(matrix.starts[lines]):
        starts[matrix.places[entry] + 2] += 1
    for place in range(width):
        starts[place + 2] += starts[place + 1]
    for line in range(lines):
        for entry in range(matrix.starts[line], matrix.starts[line + 1]):
            slot = starts[matrix.places[entry] + 1]
            starts[matrix.places[entry] + 1] += 1
            result.places[slot], result.values[slot] = line, matrix.values[entry]


@kernel
def factor(columns: Sparse, basis: Ints, rest: Remainder, factors: Factors) -> int:
    """Gives the rank. The shortest rows and columns go first, which keeps the factors sparse."""
    size, done, shortest = len(basis), 0, 1
    for line in range(size):
        rest.counts[_ROWS, line] = rest.counts[_COLUMNS, line] = 0
        factors.rank[_ROWS, line] = factors.rank[_COLUMNS, line] = -1
    for column in range(size):
        for entry in range(columns.starts[basis[column]], columns.starts[basis[column] + 1]):
            rest.values[columns.places[entry], column] = columns.values[entry]
            _toggle(rest, np.int64(columns.places[entry]), column, 1)
    while shortest < _GONE:
        limit, shortest = shortest, _GONE
        for side in range(_COLUMNS, _ROWS - 1, -1):
            for line in range(size):
                count = rest.counts[side, line]
                if 0 < count <= limit:
                    _eliminate(rest, factors, side, line, done)
                    done += 1
                    count = max(1, count - 1)
                if count:
                    shortest = min(shortest, count)
    for entry in range(factors.lower_columns.starts[done]):
        factors.lower_columns.places[entry] = factors.rank[
            _ROWS, factors.lower_columns.places[entry]
        ]
    for entry in range(factors.upper_rows.starts[done]):
        factors.upper_rows.places[entry] = factors.rank[_COLUMNS, factors.upper_rows.places[entry]]
    return done


@inlined
def _toggle(rest: Remainder, row: int, column: int, change: int) -> None:
    rest.patterns[_ROWS, row, column >> 6] ^= 1 << (column & 63)
    rest.patterns[_COLUMNS, column, row >> 6] ^= 1 << (row & 63)
    rest.counts[_ROWS, row] += change
    rest.counts[_COLUMNS, column] += change


@step
def _find_entries(patterns: Ints, found: Ints) -> int:
    count = 0
    for word in range(len(patterns)):
        bits = patterns[word]
        while bits:
            found[count] = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@inlined
def _eliminate(rest: Remainder, factors: Factors, side: int, line: int, done: int) -> None:
    """Pivot where this row or column meets the shortest other one, among the stable entries."""
    values, found = rest.values, rest.found
    count = _find_entries(rest.patterns[side, line], found[side])
    largest, other = 0.0, -1
    for place in found[side, :count]:
        largest = max(largest, abs(values[place, line] if side else values[line, place]))
    for place in found[side, :count]:
        stable = abs(values[place, line] if side else values[line, place]) >= _STABLE * largest
        if stable and (other < 0 or rest.counts[1 - side, place] < rest.counts[1 - side, other]):
            other = place
    _find_entries(rest.patterns[1 - side, other], found[1 - side])
    row, column = (other, line) if side else (line, other)
    factors.order[_ROWS, done], factors.order[_COLUMNS, done] = row, column
    factors.rank[_ROWS, row] = factors.rank[_COLUMNS, column] = done
    pivot = values[row, column]
    factors.inverse_diagonal[done] = inverse = 1 / pivot

    lower, upper = factors.lower_columns, factors.upper_rows
    below, beside = np.int64(lower.starts[done]), np.int64(upper.starts[done])
    height = rest.counts[_COLUMNS, column]
    for place in found[_ROWS, : rest.counts[_ROWS, row]]:
        if place != column:
            upper.places[beside], upper.values[beside] = place, values[row, place] * inverse
            beside += 1
        values[row, place] = 0
        _toggle(rest, row, place, -1)
    for place in found[_COLUMNS, :height]:
        if place == row:
            continue
        multiple, values[place, column] = values[place, column], 0
        _toggle(rest, place, column, -1)
        lower.places[below], lower.values[below] = place, multiple * inverse
        below += 1
        for entry in range(upper.starts[done], beside):
            target = upper.places[entry]
            old = values[place, target]
            new = old - multiple * upper.values[entry]
            values[place, target] = new = new if abs(new) > _CANCELLED * abs(old) else 0.0
            if (old == 0) != (new == 0):
                _toggle(rest, place, np.int64(target), 1 if new else -1)
    lower.starts[done + 1], upper.starts[done + 1] = below, beside


@inlined
def _substitute(triangle: Sparse, vector: Floats, forward: bool) -> None:
    for done in range(len(vector)):
        line = np.uint64(done if forward else len(vector) - 1 - done)
        if abs(vector[line]) > TINY:
            add_line(triangle, line, -vector[line], vector)


@step
def solve(factors: Factors, updates: int, vector: Floats) -> None:
    """Multiply by the inverse of the basis."""
    size = len(vector)
    _substitute(factors.lower_columns, vector, True)
    for place in range(size):
        vector[place] *= factors.inverse_diagonal[place]
    _substitute(factors.upper_columns, vector, False)
    for update in range(updates):
        column, replaced = factors.updates[update], factors.replaced[update]
        if abs(vector[replaced]) > TINY:
            value = vector[replaced] / column[replaced]
            for place in range(size):
                vector[place] -= value * column[place]
            vector[replaced] = value


@step
def solve_transposed(
    factors: Factors, updates: int, vector: Floats, used: Ints, count: int
) -> None:
    """Multiply by the transposed inverse. The vector is 0 outside the first `count` of `used`."""
    size = len(vector)
    for update in range(updates - 1, -1, -1):
        column, replaced = factors.updates[update], factors.replaced[update]
        value, vector[replaced] = vector[replaced], 0
        is_new = True
        for place in used[:count]:
            value -= column[place] * vector[place]
            is_new &= place != replaced
        if value:
            vector[replaced], used[count] = value / column[replaced], replaced
            count += is_new
    _substitute(factors.upper_rows, vector, True)
    for place in range(size):
        vector[place] *= factors.inverse_diagonal[place]
    _substitute(factors.lower_rows, vector, False)
