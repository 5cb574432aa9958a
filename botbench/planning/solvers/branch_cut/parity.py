"""Sums of inequalities whose coefficients are all even and whose limit is odd.

Gaussian elimination modulo 2 finds them: rows join a basis by rising slack and burden, and
each row that depends on the basis closes a sum. Rows are bit sets, 64 columns to a word.
"""

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.tours.kernels import WORD, Floats, Ints, lowest_bit, unpacked

MOST_SLACK = 0.98
_MOST_COMPARED = 400
_MOST_COSINE = 0.67
_SLACK_PER_BURDEN = 0.03


def odd_sums(
    rows: Ints, limits: Ints, slacks: Floats, burdens: Floats, most: int
) -> tuple[Ints, Ints]:
    """Sums with less slack than 1, little burden and little in common: pairs of sum and row."""
    slacks, words = slacks.clip(min=0).round(5), rows.shape[1]
    usable = np.flatnonzero(slacks < MOST_SLACK)
    order = usable[(slacks + _SLACK_PER_BURDEN * burdens)[usable].argsort(kind="stable")]
    # A working row holds its columns, then the rows of the basis that it is made of, and its limit.
    table = np.zeros((len(order), 2 * words + 1), np.int64)
    table[:, :words], table[:, -1] = rows[order], limits[order] & 1
    basis = np.full(words * WORD, -1)
    totals = np.column_stack((slacks[order], burdens[order]))
    _eliminate(table, basis, totals)

    closes = (table[:, -1] == 1) & (totals[:, 0] < MOST_SLACK)
    closes[basis[basis >= 0]] = False
    closing = np.flatnonzero(closes)
    merits = (1 - totals[closing, 0]) / totals[closing, 1] ** 0.75
    closing = closing[(-merits).argsort(kind="stable")[:_MOST_COMPARED]]
    parts = np.unpackbits(table[closing, words:-1].view(np.uint8), axis=1).view(np.int8)
    closing = closing[unlike(parts, most, _MOST_COSINE)]
    sums, slots = unpacked(table[closing, words:-1])
    return np.append(sums, np.arange(len(closing))), order[np.append(basis[slots], closing)]


def unlike(rows: NDArray[np.int8], most: int, cosine: float) -> Ints:
    """The first rows, but none at a small angle to an earlier one among them."""
    taken, squares = np.empty(most, np.int64), np.empty(most)
    return taken[: _take_unlike(rows, cosine, taken, squares)]


@kernel
def _take_unlike(rows: NDArray[np.int8], cosine: float, taken: Ints, squares: Floats) -> int:
    count = 0
    for row in range(len(rows)):
        if count == len(taken):
            break
        taken[count], squares[count] = row, _product(rows[row], rows[row])
        other = count - 1
        while other >= 0 and _product(rows[row], rows[taken[other]]) <= cosine * np.sqrt(
            squares[count] * squares[other]
        ):
            other -= 1
        count += other < 0
    return count


@step
def _product(one: NDArray[np.int8], other: NDArray[np.int8]) -> np.int32:
    total = np.int32(0)
    for place in range(len(one)):
        total = np.int32(total + one[place] * other[place])
    return total


@kernel
def _eliminate(table: Ints, basis: Ints, totals: Floats) -> None:
    """Rows that close an odd sum get the totals of all the rows in it."""
    words = len(basis) // WORD
    for row in range(len(table)):
        column = _reduce(table, row, basis)
        if column >= 0:
            basis[column] = row
            table[row, words + column // WORD] |= 1 << column % WORD
        elif table[row, -1]:
            for word in range(words):
                bits = table[row, words + word]
                while bits:
                    member = basis[word * WORD + lowest_bit(bits)]
                    totals[row, 0] += totals[member, 0]
                    totals[row, 1] += totals[member, 1]
                    bits &= bits - 1


@step
def _reduce(table: Ints, row: int, basis: Ints) -> int:
    """Clear the row's columns with the basis. Gives the first that it cannot clear, or -1."""
    bits = table[row]
    for word in range(len(basis) // WORD):
        while bits[word]:
            column = word * WORD + lowest_bit(bits[word])
            if basis[column] < 0:
                return column
            pivot = table[basis[column]]
            for place in range(len(bits)):
                bits[place] ^= pivot[place]
    return -1
