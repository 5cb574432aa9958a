"""The linear relaxation: degree equations, cuts and branching rows.

Only promising arcs are columns, and the others are priced. Bounds are computed here from the dual
values, over all arcs, so they are true whatever the tolerances of the simplex method.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.arcs import ArcSet
from botbench.planning.solvers.branch_cut.pool import Coefficients, CutPool
from botbench.planning.solvers.branch_cut.simplex import Simplex
from botbench.planning.solvers.branch_cut.subtours import EPSILON
from botbench.planning.solvers.tours.costs import Tour
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints

_ROUNDING = 1e-12
"""Far more than the relative error of a bound's sums."""
_MARGIN = 1e-7
_LOOSE = 1e7
"""A limit that no row reaches. Being finite, it keeps the basis dual feasible."""
_IDLE_SOLVES = 2
_SHELVED = 600
_NEARLY_WANTED = 0.05
"""A reduced cost as a share of the mean leg. Such arcs come in early, which saves many pivots."""
_COLUMNS_PER_CITY = 3
_ROW_STATE = np.dtype(
    [
        ("slot", int),
        ("limit", float),
        ("is_cut", bool),
        ("idle", int),
        ("dual", float),
        ("slack", float),
    ]
)


class Solution(NamedTuple):
    """The arrays have an entry for each column."""

    bound: float
    objective: float
    """Above the bound as long as arcs are missing."""
    tails: Ints
    heads: Ints
    x: Floats
    reduced_costs: Floats

    def is_whole(self) -> bool:
        return bool((abs(self.x - 0.5) > 0.5 - EPSILON).all())

    def support(self) -> tuple[Ints, Ints, Floats]:
        used = self.x > EPSILON / 100
        return self.tails[used], self.heads[used], self.x[used]


class Relaxation:
    """Column 0 lets branching rows be broken at a high price, so there is always a solution."""

    def __init__(self, arcs: ArcSet, columns: Ints, tour: Tour, deadline: Deadline) -> None:
        """The tour's arcs stay columns for good."""
        self.arcs, self.deadline, self._tour = arcs, deadline, tour
        self.pool, self.state = CutPool(arcs.size, arcs.degree), np.zeros(0, _ROW_STATE)
        self.reduced_costs = arcs.lengths
        """Of all arcs, at the last solution."""
        self._columns = np.zeros(0, np.int64)
        self._length = arcs.costs.length(tour)
        self._scale = max(1.0, self._length / arcs.size / 1000)
        self.simplex = Simplex(deadline, steepest_edge=True)
        degrees = np.full(arcs.equations, float(arcs.degree))
        self.simplex.add_rows(np.zeros((len(degrees), 0), np.int8), degrees, degrees)
        self._penalty = 8.0 * (self._length + 1)
        price = np.array([self._penalty / self._scale])
        self.simplex.add_columns(np.zeros((1, 0), np.int8), price, _LOOSE)
        self._add_columns(np.union1d(arcs.of_tour(tour), columns))

    def solve(self, enough: float) -> Solution:
        """Solve on the present columns, or until the bound is above `enough`."""
        cutoff = (enough + _MARGIN * (1 + abs(enough))) / self._scale
        solution = self._priced(*self.simplex.solve(cutoff))
        if solution.bound <= enough and solution.objective > cutoff * self._scale:
            return self._priced(*self.simplex.solve())
        return solution

    def renew_columns(self) -> bool:
        """Bring in arcs that would lower the objective, in place of dear ones. Tells if any did."""
        arcs, reduced = self.arcs, self.reduced_costs
        wanted = reduced < -1e-7 * self._scale
        wanted[self._columns] = False
        new = np.flatnonzero(wanted)
        if not len(new):
            return False
        room = int(_COLUMNS_PER_CITY * arcs.equations)
        if len(self._columns) > 1.2 * room:
            costs = reduced[self._columns]
            dear = costs > max(np.partition(costs, room)[room], 1e-5 * self._scale)
            self._delete_columns(dear & ~np.isin(self._columns, arcs.of_tour(self._tour)))
        # Arcs to a city whose dual value is far out would crowd out all others.
        new = new[reduced[new].argsort(kind="stable")]
        firsts = [np.unique(ends[new], return_index=True)[1] for ends in (arcs.tails, arcs.heads)]
        new = new if len(new) < arcs.size / 2 else new[np.union1d(*firsts)]
        near = (reduced >= 0) & (reduced < _NEARLY_WANTED * self._length / arcs.size)
        near[self._columns] = False
        early = np.flatnonzero(near)
        new = np.append(new, early[reduced[early].argsort(kind="stable")[: arcs.size // 4]])
        self._add_columns(new)
        return True

    def eliminate(self, room: float) -> None:
        """Forget the arcs whose reduced cost is above `room`, if there are many."""
        keep = self.reduced_costs <= room
        if keep.mean() < 0.8:
            keep[self.arcs.of_tour(self._tour)] = True
            self._delete_columns(~keep[self._columns])
            kept = np.flatnonzero(keep)
            self._columns = np.searchsorted(kept, self._columns)
            self.arcs = ArcSet(self.arcs.costs, self.arcs.codes[kept])
            self.reduced_costs = self.reduced_costs[kept]

    def add(self, slots: Ints, *, cuts: bool) -> None:
        state = np.zeros(len(slots), _ROW_STATE)
        state["slot"], state["limit"], state["is_cut"] = slots, self.pool.sparse_limits(slots), cuts
        table = np.full((len(slots), 1 + len(self._columns)), 0 if cuts else -1, np.int8)
        table[:, 1:] = self._coefficients(slots, self._columns)
        self.simplex.add_rows(table, np.full(len(slots), -_LOOSE), state["limit"].copy())
        self.state = np.concatenate((self.state, state))
        self.deadline.spend(100 + table.size / 400)

    def branch(self, kept: int, slots: Ints) -> None:
        """Keep this many of the branching rows, and put these in place of the others."""
        for row in np.flatnonzero(~self.state["is_cut"] & (self.state["limit"] < _LOOSE))[kept:]:
            self._set_limit(row, _LOOSE)
        self.add(slots, cuts=False)

    @contextmanager
    def trying(self, slots: Ints, pivots: int) -> Iterator[Callable[[int], float]]:
        """Gives a function that estimates the bound with one of these rows, by its number."""
        first = len(self.state)
        self.add(slots, cuts=False)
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
        self._delete_rows(np.arange(len(self.state)) >= first)

    def purge(self) -> None:
        """Drop the rows that have been slack for a while."""
        state = self.state
        stale = state["is_cut"] & (state["idle"] >= _IDLE_SOLVES)
        self._delete_rows(stale | (state["limit"] == _LOOSE) & (state["idle"] > 0))

    def _priced(self, values: Floats, activities: Floats, duals: Floats) -> Solution:
        arcs, state, columns = self.arcs, self.state, self._columns
        on_degrees = duals[: arcs.equations] * self._scale
        state["dual"] = on_rows = np.minimum(duals[arcs.equations :] * self._scale, 0)
        state["slack"] = (state["limit"] - activities[arcs.equations :]) / arcs.degree
        state["idle"] = np.where(state["slack"] > EPSILON, state["idle"] + 1, 0)

        binding = on_rows < 0
        reduced = self.pool.reduced_costs(
            arcs, on_degrees, state["slot"][binding], on_rows[binding]
        )
        self.reduced_costs = reduced
        terms = np.concatenate(
            (on_degrees * arcs.degree, on_rows * state["limit"], reduced[reduced < 0])
        )
        bound = float(terms.sum() - _ROUNDING * (np.abs(terms).sum() + self._length))
        self.deadline.spend(150 + arcs.count * (10 + len(state) / 20) / 1000)
        x = values[1:]
        objective = float((arcs.lengths[columns] * x).sum() + values[0] * self._penalty)
        return Solution(
            bound, objective, arcs.tails[columns], arcs.heads[columns], x, reduced[columns]
        )

    def _delete_rows(self, rows: Flags) -> None:
        if rows.any():
            self.simplex.delete_rows(np.flatnonzero(rows) + self.arcs.equations)
            gone, self.state = self.state[rows], self.state[~rows]
            self.pool.release(gone["slot"][~gone["is_cut"]])
            self.pool.shelve(gone["slot"][gone["is_cut"]], _SHELVED)

    def _delete_columns(self, columns: Flags) -> None:
        self.simplex.delete_columns(np.flatnonzero(columns) + 1)
        self._columns = self._columns[~columns]

    def _set_limit(self, row: int, limit: float) -> None:
        self.state["limit"][row] = limit
        self.simplex.bound_row(self.arcs.equations + row, -_LOOSE, limit)

    def _add_columns(self, columns: Ints) -> None:
        arcs, new = self.arcs, np.arange(len(columns))
        table = np.zeros((len(columns), arcs.equations + len(self.state)), np.int8)
        table[new, arcs.tails[columns]] = 1
        table[new, arcs.heads[columns] + arcs.equations - arcs.size] = 1
        table[:, arcs.equations :] = self._coefficients(self.state["slot"].copy(), columns).T
        self.simplex.add_columns(table, arcs.lengths[columns] / self._scale, 1.0)
        self._columns = np.concatenate((self._columns, columns))
        self.deadline.spend(100 + table.size / 500)

    def _coefficients(self, slots: Ints, columns: Ints) -> Coefficients:
        ends = self.arcs.tails[columns], self.arcs.heads[columns]
        return self.pool.coefficients(slots, *ends, sparse=True)
