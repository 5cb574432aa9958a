"""The linear relaxation: degree equations, cuts and branching rows.

Only promising arcs are columns, and the others are priced. Bounds are computed here from the dual
values, over all arcs, so they are true whatever the tolerances of the simplex method.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.arcs import ArcSet, Rows, weighted_sum
from botbench.planning.solvers.branch_cut.simplex import Simplex
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints

_ROUNDING = 1e-12
"""Far more than the relative error of a bound's sums."""
_LOOSE = 1e7
"""A limit that no row reaches. Being finite, it keeps the basis dual feasible."""
_IDLE_SOLVES = 4
_ROW_STATE = np.dtype(
    [("limit", float), ("is_cut", bool), ("idle", int), ("dual", float), ("slack", float)]
)


class Solution(NamedTuple):
    bound: float
    x: Floats
    reduced_costs: Floats


class Relaxation:
    """Column 0 lets branching rows be broken at a high price, so there is always a solution."""

    def __init__(self, arcs: ArcSet, columns: Ints, length: int, deadline: Deadline) -> None:
        """The columns must hold a tour of the given length."""
        self.arcs, self.deadline, self._length = arcs, deadline, length
        self.rows, self.state = arcs.blank_rows(0), np.zeros(0, _ROW_STATE)
        self._columns = np.zeros(0, np.int64)
        self._scale = max(1.0, length / arcs.size / 1000)
        self.simplex = Simplex(deadline, steepest_edge=arcs.costs.symmetric)
        degrees = np.full(arcs.equations, float(arcs.degree))
        self.simplex.add_rows(np.zeros((len(degrees), 0), np.int8), degrees, degrees)
        price = np.array([8.0 * (length + 1) / self._scale])
        self.simplex.add_columns(np.zeros((1, 0), np.int8), price, _LOOSE)
        self._add_columns(columns)

    def solve(self, enough: int) -> Solution:
        """Solve and price, until no arc is missing or the bound is above `enough`."""
        while True:
            solution = self._priced(*self.simplex.solve())
            wanted = solution.reduced_costs < -1e-7 * self._scale
            wanted[self._columns] = False
            if solution.bound > enough or not wanted.any():
                return solution
            arcs = np.flatnonzero(wanted)
            order = solution.reduced_costs[arcs].argsort(kind="stable")
            self._add_columns(arcs[order[: self.arcs.size]])

    def add(self, rows: Rows, *, cuts: bool) -> None:
        state = np.zeros(len(rows.limits), _ROW_STATE)
        state["limit"], state["is_cut"] = self.arcs.thinned_limits(rows), cuts
        table = np.full((len(state), 1 + len(self._columns)), 0 if cuts else -1, np.int8)
        table[:, 1:] = self.arcs.thinned(rows.coefficients, self._columns)
        self.simplex.add_rows(table, np.full(len(state), -_LOOSE), state["limit"].copy())
        self.rows, self.state = self.rows.plus(rows), np.concatenate((self.state, state))
        self.deadline.spend(100 + table.size / 200 + self.rows.coefficients.size / 5000)

    def branch(self, kept: int, rows: Rows) -> None:
        """Keep this many of the branching rows, and put these in place of the others."""
        for row in np.flatnonzero(~self.state["is_cut"] & (self.state["limit"] < _LOOSE))[kept:]:
            self._set_limit(row, _LOOSE)
        self.add(rows, cuts=False)

    @contextmanager
    def trying(self, rows: Rows, pivots: int) -> Iterator[Callable[[int], float]]:
        """Gives a function that estimates the bound with one of these rows, by its number."""
        first = len(self.state)
        self.add(rows, cuts=False)
        limits = self.state["limit"][first:].copy()
        for row in range(first, len(self.state)):
            self._set_limit(row, _LOOSE)

        def estimate(number: int) -> float:
            with self.simplex.trial():
                self._set_limit(first + number, limits[number])
                objective = self.simplex.estimate(pivots)
                self._set_limit(first + number, _LOOSE)
            return objective * self._scale

        yield estimate
        self._delete(np.arange(len(self.state)) >= first)

    def purge(self) -> Rows:
        """Drop the rows that have been slack for a while, and return the cuts among them."""
        state = self.state
        stale = state["is_cut"] & (state["idle"] >= _IDLE_SOLVES)
        cuts = self.rows.pick(stale)
        self._delete(stale | (state["limit"] == _LOOSE) & (state["idle"] > 0))
        return cuts

    def narrow(self, keep: Flags) -> None:
        """Forget the other arcs. Those that stay get new numbers."""
        self.simplex.delete_columns(np.flatnonzero(~keep[self._columns]) + 1)
        self._columns = (keep.cumsum() - 1)[self._columns[keep[self._columns]]]
        self.rows = self.rows.on(self.arcs.with_loops(keep))
        self.arcs = ArcSet(self.arcs.costs, self.arcs.codes[keep])

    def _delete(self, rows: Flags) -> None:
        if rows.any():
            self.simplex.delete_rows(np.flatnonzero(rows) + self.arcs.equations)
            self.rows, self.state = self.rows.pick(~rows), self.state[~rows]

    def _set_limit(self, row: int, limit: float) -> None:
        self.state["limit"][row] = limit
        self.simplex.bound_row(self.arcs.equations + row, -_LOOSE, limit)

    def _add_columns(self, columns: Ints) -> None:
        arcs = self.arcs
        in_rows = arcs.thinned(self.rows.coefficients, columns)
        table = np.vstack((arcs.degree_rows(columns).coefficients, in_rows)).T
        self.simplex.add_columns(table, arcs.lengths[columns] / self._scale, 1.0)
        self._columns = np.concatenate((self._columns, columns))
        self.deadline.spend(100 + table.size / 500)

    def _priced(self, values: Floats, activities: Floats, duals: Floats) -> Solution:
        arcs, state, real = self.arcs, self.state, slice(self.arcs.count)
        x = np.zeros(arcs.count)
        x[self._columns] = values[1:]
        on_degrees = duals[: arcs.equations] * self._scale
        state["dual"] = on_rows = np.minimum(duals[arcs.equations :] * self._scale, 0)
        state["slack"] = (state["limit"] - activities[arcs.equations :]) / arcs.degree
        state["idle"] = np.where(state["slack"] > 1e-5, state["idle"] + 1, 0)

        reduced = arcs.lengths - arcs.thinned(weighted_sum(on_rows, self.rows.coefficients), real)
        reduced -= on_degrees[arcs.tails[real]] + on_degrees[arcs.head_equations[real]]
        terms = (on_degrees * arcs.degree, on_rows * state["limit"], np.minimum(reduced, 0))
        error = _ROUNDING * (sum(np.abs(term).sum() for term in terms) + self._length)
        self.deadline.spend(150 + arcs.count / 100 + self.rows.coefficients.size / 8000)
        return Solution(float(sum(term.sum() for term in terms) - error), x, reduced)
