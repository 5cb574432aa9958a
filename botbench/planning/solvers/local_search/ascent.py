"""Held and Karp's lower bound, and the candidate arcs that it points to.

A tour is a spanning tree plus an arc out of city 0, so the lightest such pair is a lower bound,
also after adding penalties for leaving and entering each city. Subgradient steps on a sparse graph
raise it. Between rounds a tree on all arcs gives the true bound and a better sparse graph.
"""

import math
from collections.abc import Iterator

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search import trees
from botbench.planning.solvers.local_search.moves import Graph
from botbench.planning.solvers.tours.blocks import row_blocks
from botbench.planning.solvers.tours.costs import Costs
from botbench.planning.solvers.tours.kernels import Floats, Ints

_RANKED = 8
_CANDIDATES = 6
_TILT = 0.01
_ROUNDING = 2e-15
"""More than the relative error of a few additions of floats."""


class Ascent:
    """`ranked` holds each city's most promising successors, the best first."""

    def __init__(self, costs: Costs, deadline: Deadline) -> None:
        self.costs, self.deadline = costs, deadline
        self.size = len(costs.matrix)
        self.bound = 0
        self._penalties = np.zeros((2, self.size))
        self._pace = 0.1
        self._look_at_all_arcs()

    def graph(self) -> Graph:
        limit = 2**62 // self.size
        leave, enter = self._penalties.round().clip(-limit, limit).astype(np.int64)
        candidates = self.ranked[:, :_CANDIDATES].copy()
        return Graph(self.costs.matrix, leave, enter, candidates, self.costs.symmetric)

    def climb(self, tour: Ints, steps: int) -> None:
        """One round of steps along an average of recent subgradients, aimed at a known tour."""
        target = self.costs.proof(self.costs.length(tour))
        sparse = self._sparse_graph(tour)
        best, direction = sparse.bound(self._penalties)
        for _ in range(steps):
            norm = float(np.square(direction).sum())
            if norm < 1e-9 or best >= target or self.deadline.expired():
                break
            trial = self._penalties + self._pace * (target - best) / norm * direction
            value, excess = sparse.bound(trial)
            self.deadline.spend(30 + len(sparse.tails) / 45)
            self._pace = min(self._pace * (1.2 if value > best else 0.9), 2.0)
            if value > best:
                self._penalties, best = trial, value
            direction += 0.2 * (excess - direction)
        self._look_at_all_arcs()

    def arc_bounds(self) -> Iterator[tuple[slice, Floats]]:
        """In blocks of rows, a lower bound on the tours that use each arc."""
        for rows, block in self._surcharges(0.0):
            # An arc of city 0 may be the one outside the tree.
            if rows.start == 0:
                block[0, 1:] = 0
            yield rows, block + self._tree_bound

    def _sparse_graph(self, tour: Ints) -> "_SparseGraph":
        cities, children = np.arange(self.size), self._tree.order[1:]
        parents = self._tree.parent[children]
        tails = np.concatenate((cities.repeat(self.ranked.shape[1]), tour, children, parents))
        heads = np.concatenate((self.ranked.ravel(), np.roll(tour, -1), parents, children))
        codes = np.sort(self.costs.arc_codes(tails, heads))
        distinct = codes[np.diff(codes, prepend=-1) > 0]
        return _SparseGraph(self.costs, *np.divmod(distinct, self.size))

    def _look_at_all_arcs(self) -> None:
        matrix, size, (leave, enter) = self.costs.matrix, self.size, self._penalties
        reverse = matrix if self.costs.symmetric else matrix.T
        tree = trees.Tree(np.arange(size), np.zeros(size, np.int64), np.full(size, np.inf))
        for steps in row_blocks(size, self.deadline):
            trees.grow_tree(matrix, reverse, leave, enter, tree, steps.start, steps.stop)
        closing = (matrix[0] + leave[0] + enter)[1:].min()
        terms = np.concatenate((tree.weight[1:], [closing], -leave, -enter))
        self._tree = tree
        self._tree_bound = math.fsum(terms.tolist()) - _ROUNDING * 4 * size * np.abs(terms).max()
        self.bound = max(self.bound, math.ceil(self._tree_bound))

        keys = np.full((size, min(_RANKED, size - 1)), np.inf)
        ranked = np.empty(keys.shape, np.int64)
        for rows, block in self._surcharges(_TILT):
            trees.smallest_in_rows(block, keys[rows], ranked[rows])
        self.ranked = ranked

    def _surcharges(self, tilt: float) -> Iterator[tuple[slice, Floats]]:
        leave, enter = self._penalties
        for rows in row_blocks(self.size, self.deadline):
            block = np.empty((rows.stop - rows.start, self.size))
            trees.surcharges(self.costs.matrix, leave, enter, self._tree, rows.start, block, tilt)
            yield rows, block


class _SparseGraph:
    def __init__(self, costs: Costs, tails: Ints, heads: Ints) -> None:
        self.costs, self.tails, self.heads = costs, tails, heads
        self.lengths = costs.matrix[tails, heads].astype(np.float64)

    def bound(self, penalties: Floats) -> tuple[float, Floats]:
        """The bound if there were no other arcs, and each city's excess of arcs out and in."""
        (leave, enter), size = penalties, len(self.costs.matrix)
        weights = self.lengths + leave[self.tails] + enter[self.heads]
        leader, lightest, chosen = np.empty((3, size), np.int64)
        arcs = trees.Arcs(self.tails, self.heads, weights)
        trees.sparse_tree(arcs, np.empty_like(self.tails), leader, lightest, chosen)
        chosen[-1] = weights[: np.searchsorted(self.tails, 1)].argmin()
        ends = (self.tails[chosen], self.heads[chosen])
        excess = np.array([np.bincount(end, minlength=size) for end in ends]) - 1.0
        if self.costs.symmetric:
            excess[:] = (excess[0] + excess[1]) / 2
        return float(weights[chosen].sum() - penalties.sum()), excess
