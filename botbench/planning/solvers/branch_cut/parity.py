"""Sums of inequalities whose coefficients are all even and whose limit is odd.

Gaussian elimination modulo 2 finds them: rows join a basis from the least slack to the most, and
each row that depends on the basis closes a sum. Rows are bit sets, 64 columns to a word.
"""

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints, lowest_bit

_MOST_SLACK = 0.98
_MOST_COMPARED = 400
_MOST_OVERLAP = 0.25
_WORD = 64


def odd_sums(
    coefficients: NDArray[np.int8], limits: Ints, slacks: Floats, burdens: Floats, most: int
) -> Flags:
    """The rows of each of some sums with less slack than 1, little burden and little in common."""
    slacks = slacks.clip(min=0).round(5)
    order = np.lexsort((burdens, slacks))[: np.count_nonzero(slacks < _MOST_SLACK)]
    columns = _words(coefficients & 1)[order]
    # A working row holds its columns, then the rows of the basis that it is made of, and its limit.
    table = np.hstack((columns, np.zeros_like(columns), limits[order, None] & 1))
    basis = np.full(columns.shape[1] * _WORD, -1)
    totals = np.column_stack((slacks[order], burdens[order]))
    _eliminate(table, basis, totals)

    closing = (table[:, -1] == 1) & (totals[:, 0] < _MOST_SLACK)
    closing[basis[basis >= 0]] = False
    rows = np.flatnonzero(closing)
    merits = (1 - totals[rows, 0]) / totals[rows, 1] ** 0.75
    rows = rows[(-merits).argsort(kind="stable")[:_MOST_COMPARED]]
    parts = table[rows, columns.shape[1] : -1]
    unlike = _unlike(parts, most)
    picks, slots = np.nonzero(np.unpackbits(parts[unlike].view(np.uint8), 1, bitorder="little"))
    sums = np.zeros((len(unlike), len(limits)), bool)
    sums[picks, order[basis[slots]]] = True
    sums[np.arange(len(unlike)), order[rows[unlike]]] = True
    return sums


def _words(bits: NDArray[np.int8]) -> Ints:
    packed = np.zeros((len(bits), -(-bits.shape[1] // _WORD) * 8), np.uint8)
    packed[:, : -(-bits.shape[1] // 8)] = np.packbits(bits.view(np.uint8), 1, bitorder="little")
    return packed.view(np.int64)


def _unlike(parts: Ints, most: int) -> list[int]:
    """Take the first sum, drop those that share much with it, and repeat."""
    bits = parts.view(np.uint64)
    sizes = np.bitwise_count(bits).sum(axis=1)
    left, taken = np.arange(len(parts)), list[int]()
    while len(left) and len(taken) < most:
        first, left = left[0], left[1:]
        taken.append(first)
        shared = np.bitwise_count(bits[left] & bits[first]).sum(axis=1)
        left = left[shared <= _MOST_OVERLAP * (sizes[left] + sizes[first] - shared)]
    return taken


@kernel
def _eliminate(table: Ints, basis: Ints, totals: Floats) -> None:
    """Rows that close an odd sum get the totals of all the rows in it."""
    words = len(basis) // _WORD
    for row in range(len(table)):
        column = _reduce(table, row, basis)
        if column >= 0:
            basis[column] = row
            table[row, words + column // _WORD] |= 1 << column % _WORD
        elif table[row, -1]:
            for word in range(words):
                bits = table[row, words + word]
                while bits:
                    member = basis[word * _WORD + lowest_bit(bits)]
                    totals[row, 0] += totals[member, 0]
                    totals[row, 1] += totals[member, 1]
                    bits &= bits - 1


@step
def _reduce(table: Ints, row: int, basis: Ints) -> int:
    """Clear the row's columns with the basis. Gives the first that it cannot clear, or -1."""
    bits = table[row]
    for word in range(len(basis) // _WORD):
        while bits[word]:
            column = word * _WORD + lowest_bit(bits[word])
            if basis[column] < 0:
                return column
            pivot = table[basis[column]]
            for place in range(len(bits)):
                bits[place] ^= pivot[place]
    return -1
