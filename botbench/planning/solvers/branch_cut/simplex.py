"""A linear program that is changed a little and solved again, many times.

A general solver sets itself up anew after each change, which takes longer than the few pivots that
follow. Here the basis and its steepest-edge weights last through every change.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.factors import (
    MOST_UPDATES,
    Factors,
    Remainder,
    Sparse,
    factor,
    transpose,
)
from botbench.planning.solvers.branch_cut.pivoting import (
    OPTIMAL,
    STUCK,
    Basis,
    Tableau,
    Variables,
    pivot,
    restart,
)
from botbench.planning.solvers.tours import OutOfTime
from botbench.planning.solvers.tours.kernels import Floats, Ints

_COSTS, _LOWER, _UPPER, _SIDE, _WEIGHTS = range(5)
_PIVOTS_PER_ROW = 20
_PERTURBATION = 1e-6


class SimplexFailed(Exception):
    """Numerical trouble, as with distances of very different magnitudes."""


class Simplex:
    """Minimises over bounded columns and rows. Tables have a line for each new item.

    The variables are the columns, and after them the value of each row.
    """

    def __init__(self, deadline: Deadline, steepest_edge: bool = True) -> None:
        self._deadline = deadline
        self.pivots = self._width = self._height = self._updates = 0
        self._state = np.zeros((len(Variables._fields), 0))
        self._entries = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
        """The row, the column and the value of each."""
        self._factors, self._remainder = Factors.blank(0), Remainder.blank(0)
        self._tableau: Tableau | None = None

    def add_rows(self, table: NDArray[Any], lower: Floats, upper: Floats) -> None:
        rows, columns, values = _nonzeros(table)
        self._add_entries(rows + self._height, columns, values)
        self._add_variables(self._width + self._height, np.zeros(len(table)), lower, upper, side=0)
        self._height += len(table)

    def add_columns(self, table: NDArray[Any], costs: Floats, upper: float) -> None:
        columns, rows, values = _nonzeros(table)
        self._add_entries(rows, columns + self._width, values)
        self._add_variables(self._width, costs, 0, upper, side=1)
        self._width += len(table)

    def delete_rows(self, rows: Ints) -> None:
        self._delete(0, rows, self._height, self._width)
        self._height -= len(rows)

    def delete_columns(self, columns: Ints) -> None:
        self._delete(1, columns, self._width, 0)
        self._width -= len(columns)

    def bound_row(self, row: int, lower: float, upper: float) -> None:
        self._state[_LOWER : _UPPER + 1, self._width + row] = lower, upper

    def bound_columns(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        self._state[_LOWER, columns], self._state[_UPPER, columns] = lower, upper

    def solve(self, cutoff: float = math.inf) -> tuple[Floats, Floats, Floats]:
        """The values of the columns, and the values and duals of the rows.

        It may stop once the objective is above `cutoff`. Only the duals are of use then.
        """
        if not self._finish(cutoff):
            costs = self._state[_COSTS].copy()
            noise = np.random.default_rng(0).random(len(costs)) * self._state[_SIDE]
            self._state[_COSTS] += _PERTURBATION * noise * (1 + np.abs(costs))
            self._finish(math.inf)
            self._state[_COSTS] = costs
            if not self._finish(cutoff):
                raise SimplexFailed
        tableau = self._ready()
        values, duals = tableau.variables.values.copy(), tableau.variables.reduced_costs
        return values[: self._width], values[self._width :], duals[self._width :].copy()

    def estimate(self, pivots: int) -> float:
        """The objective after at most this many pivots."""
        self._run(min(self._updates + pivots, MOST_UPDATES))
        return self._objective()

    @contextmanager
    def trial(self) -> Iterator[None]:
        """For estimates under other bounds. Afterwards the basis is as it was."""
        if self._updates:
            self._factor()
        basis = self._ready().basis.variables
        before = basis.copy(), self._state[_SIDE : _WEIGHTS + 1].copy()
        yield
        basis[:], self._state[_SIDE : _WEIGHTS + 1] = before
        self._updates = 0

    def _finish(self, cutoff: float) -> bool:
        """An optimum counts only if it still is one when computed afresh."""
        for _ in range(10 + _PIVOTS_PER_ROW * self._height // MOST_UPDATES):
            before = self.pivots
            verdict = self._run(MOST_UPDATES)
            if (verdict == OPTIMAL and self.pivots == before) or self._objective() > cutoff:
                return True
            if verdict == STUCK and not self._updates:
                return False
            if verdict != OPTIMAL:
                self._factor()
        return False

    def _run(self, most_updates: int) -> int:
        if self._deadline.expired():
            raise OutOfTime
        tableau, before = self._ready(), self._updates
        restart(tableau, before)
        verdict, self._updates = pivot(tableau, before, most_updates)
        basis = tableau.basis
        tableau.variables.values[basis.variables] = basis.values
        tableau.variables.weights[basis.variables] = basis.weights
        self.pivots += self._updates - before
        per_pivot = 1 + self._height / 100 + len(self._entries[0]) / 2000
        self._deadline.spend(30 + (3 + self._updates - before) * per_pivot)
        return int(verdict)

    def _objective(self) -> float:
        variables = self._ready().variables
        return float((variables.costs * variables.values).sum())

    def _ready(self) -> Tableau:
        if self._tableau is None:
            self._tableau = self._built()
            self._factor()
        return self._tableau

    def _built(self) -> Tableau:
        height, count, own = self._height, self._width + self._height, np.arange(self._height)
        rows, columns, values = self._entries
        rows, columns = np.append(rows, own), np.append(columns, own + self._width)
        order = rows.astype(np.uint16).argsort(kind="stable")
        starts = np.append(0, np.bincount(rows, minlength=height).cumsum()).astype(np.uint32)
        values = np.append(values, np.full(height, -1.0))
        by_row = Sparse(starts, columns[order].astype(np.uint32), values[order])
        by_column = Sparse.blank(count, len(values))
        transpose(by_row, height, count, by_column)
        if height > len(self._remainder.values):
            room = height + height // 4 + 100
            self._factors, self._remainder = Factors.blank(room), Remainder.blank(room)
        basis = Basis(_completed(self._state[_SIDE], height), *np.zeros((6, height)))
        variables = Variables(*self._state)
        return Tableau(
            by_row, by_column, self._factors, variables, basis, np.empty(count + 1, np.int64)
        )

    def _factor(self) -> None:
        """Where the basis is singular, rows' own variables take the place of some."""
        tableau, factors, height = self._ready(), self._factors, self._height
        basis = tableau.basis.variables
        while factor(tableau.columns, basis, self._remainder, factors) < height:
            rows, places = factors.rank[:, :height] < 0
            self._state[_SIDE, basis[places]] = 1
            basis[places] = self._width + np.flatnonzero(rows)
            self._state[_SIDE : _WEIGHTS + 1, basis] = 0
        basis[:] = basis[factors.order[1, :height]]
        transpose(factors.lower_columns, height, height, factors.lower_rows)
        transpose(factors.upper_rows, height, height, factors.upper_columns)
        self._updates = 0
        self._deadline.spend(30 + height / 5 + len(self._entries[0]) / 100)

    def _add_entries(self, rows: Ints, columns: Ints, values: Floats) -> None:
        old = self._entries
        self._entries = (
            np.append(old[0], rows),
            np.append(old[1], columns),
            np.append(old[2], values),
        )

    def _add_variables(self, place: int, costs: Floats, lower: Any, upper: Any, side: int) -> None:
        new = np.zeros((len(self._state), len(costs)))
        new[_COSTS], new[_LOWER], new[_UPPER], new[_SIDE] = costs, lower, upper, side
        self._state = np.hstack((self._state[:, :place], new, self._state[:, place:]))
        self._tableau = None

    def _delete(self, axis: int, lines: Ints, count: int, first_variable: int) -> None:
        stays = np.ones(count, bool)
        stays[lines] = False
        kept = stays[self._entries[axis]]
        entries = [part[kept] for part in self._entries]
        entries[axis] = (stays.cumsum() - 1)[entries[axis]]
        self._entries = entries[0], entries[1], entries[2]
        self._state = np.ascontiguousarray(np.delete(self._state, lines + first_variable, axis=1))
        self._tableau = None


def _completed(side: Floats, height: int) -> Ints:
    """The basic variables, of which deletions may have left too few or too many."""
    order = (side[::-1] != 0).argsort(kind="stable")
    basic, others = np.split(len(side) - 1 - order, [height])
    side[basic] = 0
    side[others[side[others] == 0]] = 1
    return basic


def _nonzeros(table: NDArray[Any]) -> tuple[Ints, Ints, Floats]:
    places = np.flatnonzero(table != 0)
    lines = places // max(1, table.shape[1])
    return lines, places - lines * table.shape[1], table.ravel()[places].astype(np.float64)
