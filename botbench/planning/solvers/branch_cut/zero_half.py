"""Zero-half cuts, among them blossoms, combs and their directed kin.

If some inequalities add up to even coefficients and an odd limit, halving the sum and rounding the
limit down gives a new one, which is violated when their slacks add up to less than 1. The
inequalities are the degree equations, subtours, earlier cuts and the arcs' own bounds.

In a maze the relaxation has many optimal solutions, and a cut that removes only one is of no use.
So unused arcs of no reduced cost must come out even too, and inequalities with a dual value, which
are tight in all those solutions, are preferred.

Gaussian elimination modulo 2 finds the sums: rows join a basis from the least slack to the most,
and each row that depends on the basis closes a sum. Rows are bit sets, 64 columns to a word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.branch_cut.arcs import ArcSet, Rows, weighted_sum
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.subtours import EPSILON, NarrowSets
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints, lowest_bit

_LARGEST_COEFFICIENT = 6
_SPARE_ARCS_PER_CITY = 3
_NEGLIGIBLE = 0.02
"""A dual value or reduced cost below this share of the mean leg counts as none."""
_FIRM_BOUND, _FIRM, _SUBTOUR, _IDLE_CUT, _LOOSE_BOUND = 0.0, 0.1, 1.1, 1.6, 2.1
"""How much each kind of inequality counts against a sum."""
_MOST_SLACK = 0.98
_MOST_COMPARED = 400
_MOST_OVERLAP = 0.25
_WORD = 64


class _Source(NamedTuple):
    """Inequalities of one kind, on the columns in play."""

    coefficients: NDArray[np.int8]
    limits: Ints
    slacks: Floats
    burdens: Floats


def zero_half_cuts(lp: Relaxation, solution: Solution, narrow: NarrowSets) -> Rows:
    arcs, is_cut, holds = lp.arcs, lp.state["is_cut"], narrow.slacks > -EPSILON
    cuts, state, sets = lp.rows.pick(is_cut), lp.state[is_cut], narrow.sets[holds]
    negligible = _NEGLIGIBLE * max(solution.bound, 1) / arcs.size
    columns = _columns_in_play(arcs, solution, negligible)
    x, firm = solution.x[columns], solution.reduced_costs[columns] < -negligible
    sources = (
        _Source(
            *arcs.degree_rows(columns), np.zeros(arcs.equations), np.full(arcs.equations, _FIRM)
        ),
        _Source(
            *arcs.subtour_rows(sets, columns), narrow.slacks[holds], np.full(len(sets), _SUBTOUR)
        ),
        _Source(
            *cuts.on(columns),
            state["slack"],
            np.where(state["dual"] < -negligible, _FIRM, _IDLE_CUT),
        ),
        _bounds(x > EPSILON, 1, 1 - x, firm),
        _bounds(x < 1 - EPSILON, 0, x, firm),
    )
    joined = _Source._make(np.concatenate(parts) for parts in zip(*map(list, sources), strict=True))
    sums = odd_sums(*joined, most=20 + arcs.size // 16)
    lp.deadline.spend(900 + sums.shape[1] * len(columns) / 800 + len(sums) * arcs.count / 100)
    ends = np.cumsum([len(source.limits) for source in sources[:-1]])
    of_degrees, of_sets, of_cuts, of_upper_bounds, _ = np.split(sums, ends, axis=1)

    used = of_sets.any(axis=0)
    rows = arcs.subtour_rows(sets[used]).plus(cuts)
    table, limits = _added(np.hstack((of_sets[:, used], of_cuts)), rows)
    table += of_degrees.take(arcs.tails, axis=1)
    table += of_degrees.take(arcs.head_equations, axis=1)
    table[:, columns[x > EPSILON]] += of_upper_bounds
    limits += arcs.degree * of_degrees.sum(axis=1) + of_upper_bounds.sum(axis=1)
    # Rounding the other odd coefficients down adds the lower bounds of their arcs.
    small = table.max(axis=1) <= 2 * _LARGEST_COEFFICIENT
    return Rows((table[small] >> 1).astype(np.int8), limits[small] >> 1)


def _columns_in_play(arcs: ArcSet, solution: Solution, negligible: float) -> Ints:
    in_play = solution.x > EPSILON / 100
    spare = np.flatnonzero(~in_play & (solution.reduced_costs < negligible))
    order = solution.reduced_costs[spare].argsort(kind="stable")
    in_play[spare[order[: _SPARE_ARCS_PER_CITY * arcs.size]]] = True
    return np.flatnonzero(in_play)


def _bounds(which: Flags, limit: int, slacks: Floats, firm: Flags) -> _Source:
    """x <= 1 or -x <= 0 for some columns. The sign does not matter modulo 2."""
    columns = np.flatnonzero(which)
    table = np.zeros((len(columns), len(which)), np.int8)
    table[np.arange(len(columns)), columns] = 1
    burdens = np.where(firm[columns], _FIRM_BOUND, _LOOSE_BOUND)
    return _Source(table, np.full(len(columns), limit), slacks[columns], burdens)


def _added(picks: Flags, rows: Rows) -> tuple[NDArray[np.int32], Ints]:
    table = np.empty((len(picks), rows.coefficients.shape[1]), np.int32)
    for number, pick in enumerate(picks):
        table[number] = weighted_sum(pick.astype(np.float64), rows.coefficients)
    return table, picks @ rows.limits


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
