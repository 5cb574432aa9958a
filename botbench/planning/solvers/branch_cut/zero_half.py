"""Zero-half cuts, among them blossoms, combs and their directed kin.

If some inequalities add up to even coefficients and an odd limit, halving the sum and rounding the
limit down gives a new one, which is violated when their slacks add up to less than 1. The
inequalities are the degree equations, subtours, earlier cuts and the arcs' own bounds.

In a maze the relaxation has many optimal solutions, and a cut that removes only one is of no use.
So unused arcs of no reduced cost must come out even too, and inequalities with a dual value, which
are tight in all those solutions, are preferred.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.planning.solvers.branch_cut.arcs import Arcs, Rows, weighted_sum
from botbench.planning.solvers.branch_cut.parity import odd_sums
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.shrinking import EPSILON, NarrowSets
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints

_LARGEST_COEFFICIENT = 6
_SPARE_ARCS_PER_CITY = 3
_NEGLIGIBLE = 0.02
"""A dual value or reduced cost below this share of the mean leg counts as none."""
_FIRM_BOUND, _FIRM, _SUBTOUR, _IDLE_CUT, _LOOSE_BOUND = 0.0, 0.1, 1.1, 1.6, 2.1
"""How much each kind of inequality counts against a sum."""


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


def _columns_in_play(arcs: Arcs, solution: Solution, negligible: float) -> Ints:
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
