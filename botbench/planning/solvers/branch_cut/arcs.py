"""The arcs that a better tour could use, and inequalities over them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel
from botbench.planning.solvers.tours.costs import Costs, Tour
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints

Coefficients = NDArray[np.int8]


class Rows(NamedTuple):
    """Inequalities `coefficients @ x <= limits`, with a column for each of the `ArcSet`."""

    coefficients: Coefficients
    limits: Ints

    def pick(self, which: Ints | Flags | slice) -> "Rows":
        return Rows(self.coefficients[which], self.limits[which])

    def on(self, arcs: Ints) -> "Rows":
        return Rows(self.coefficients.take(arcs, axis=1), self.limits)

    def plus(self, more: "Rows") -> "Rows":
        coefficients = np.concatenate((self.coefficients, more.coefficients))
        return Rows(coefficients, np.concatenate((self.limits, more.limits)))


class ArcSet:
    """Symmetric costs have one arc for both directions.

    After the `count` real arcs comes a loop at each city. No tour uses one, but what an inequality
    would give it tells how to write that inequality with few nonzeros.
    """

    def __init__(self, costs: Costs, codes: Ints) -> None:
        self.costs, self.codes, self.count = costs, codes, len(codes)
        self.size = len(costs.matrix)
        cities = np.arange(self.size)
        self.tails = np.concatenate((codes // self.size, cities))
        self.heads = np.concatenate((codes % self.size, cities))
        self.lengths = costs.matrix.ravel()[codes].astype(np.float64)
        self.degree = 2 if costs.symmetric else 1
        self.equations = self.size if costs.symmetric else 2 * self.size
        self.head_equations = self.heads + (self.equations - self.size)
        """Each arc counts in the degree equation of its tail, and in this one."""

    def between(self, tails: Ints, heads: Ints) -> Ints:
        """The numbers of those of these arcs that are here."""
        codes = self.costs.arc_codes(tails, heads)
        places = np.searchsorted(self.codes, codes).clip(max=self.count - 1)
        return places[self.codes[places] == codes]

    def of_tour(self, tour: Tour) -> Ints:
        return self.between(np.asarray(tour), np.roll(tour, -1))

    def blank_rows(self, count: int) -> Rows:
        return Rows(np.zeros((count, len(self.tails)), np.int8), np.zeros(count, np.int64))

    def with_loops(self, arcs: Flags) -> Ints:
        return np.flatnonzero(np.concatenate((arcs, np.ones(self.size, bool))))

    def degree_rows(self, arcs: Ints) -> Rows:
        table = np.zeros((self.equations, len(arcs)), np.int8)
        table[self.tails[arcs], np.arange(len(arcs))] = 1
        table[self.head_equations[arcs], np.arange(len(arcs))] = 1
        return Rows(table, np.full(self.equations, self.degree))

    def subtour_rows(self, sets: Flags, arcs: Ints | slice = slice(None)) -> Rows:
        """A set holds fewer of a tour's arcs than it holds cities."""
        tails, heads = self.tails[arcs], self.heads[arcs]
        inside = np.empty((len(sets), len(tails)), np.int8)
        _mark_inside(sets, tails, heads, inside)
        return Rows(inside, sets.sum(axis=1, dtype=np.int16).astype(np.int64) - 1)

    def thinned(self, coefficients: NDArray[Any], arcs: Ints | slice) -> NDArray[Any]:
        """Subtract degree equations, so that sets count the arcs that leave them instead."""
        loops = coefficients[..., self.count :]
        thin = self.degree * coefficients[..., arcs] - loops[..., self.tails[arcs]]
        return thin - loops[..., self.heads[arcs]] if self.costs.symmetric else thin

    def thinned_limits(self, rows: Rows) -> Ints:
        return self.degree * (rows.limits - rows.coefficients[:, self.count :].sum(axis=1))


def weighted_sum(weights: Floats, coefficients: Coefficients) -> Floats:
    """`weights @ coefficients` for weights that are mostly zero."""
    total = np.zeros(coefficients.shape[1])
    _add_rows(weights, coefficients, total)
    return total


@kernel
def _add_rows(weights: Floats, coefficients: Coefficients, total: Floats) -> None:
    for row in range(len(weights)):
        weight = weights[row]
        if weight != 0:
            for column in range(len(total)):
                total[column] += weight * coefficients[row, column]


@kernel
def _mark_inside(sets: Flags, tails: Ints, heads: Ints, inside: Coefficients) -> None:
    for row in range(len(sets)):
        members = sets[row]
        for arc in range(len(tails)):
            inside[row, arc] = members[np.uint64(tails[arc])] & members[np.uint64(heads[arc])]
