"""Held and Karp's lower bound, and the candidate arcs that it points to.

A tour is a spanning tree plus an arc out of city 0, so the lightest such pair is a lower bound,
also after adding penalties for leaving and entering each city. Subgradient steps on a sparse graph
raise it. Between rounds a tree on all arcs gives the true bound and a better sparse graph.
A tree may use an arc in either direction, so the same code serves directed costs.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.lin_kernighan import CandidateGraph
from botbench.planning.solvers.tours.costs import Costs, row_blocks
from botbench.planning.solvers.tours.kernels import Floats, Ints, root_of

_RANKED = 8
_CANDIDATES = 6
_TILT = 0.01
_ROUNDING = 2e-15
"""More than the relative error of a few additions of floats."""


class HeldKarpBound:
    """`ranked` holds each city's most promising successors, the best first."""

    def __init__(self, costs: Costs, deadline: Deadline) -> None:
        self.costs, self.deadline = costs, deadline
        self.size = len(costs.matrix)
        self.bound = 0
        self._penalties = np.zeros((2, self.size))
        self._pace = 0.1
        self._look_at_all_arcs()

    def graph(self) -> CandidateGraph:
        limit = 2**62 // self.size
        leave, enter = self._penalties.round().clip(-limit, limit).astype(np.int64)
        candidates = self.ranked[:, :_CANDIDATES].copy()
        return CandidateGraph(self.costs.matrix, leave, enter, candidates, self.costs.symmetric)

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
        tree = _SpanningTree(np.arange(size), np.zeros(size, np.int64), np.full(size, np.inf))
        for steps in row_blocks(size, self.deadline):
            _grow_tree(matrix, reverse, leave, enter, tree, steps.start, steps.stop)
        closing = (matrix[0] + leave[0] + enter)[1:].min()
        terms = np.concatenate((tree.weight[1:], [closing], -leave, -enter))
        self._tree = tree
        self._tree_bound = math.fsum(terms.tolist()) - _ROUNDING * 4 * size * np.abs(terms).max()
        self.bound = max(self.bound, math.ceil(self._tree_bound))

        keys = np.full((size, min(_RANKED, size - 1)), np.inf)
        ranked = np.empty(keys.shape, np.int64)
        for rows, block in self._surcharges(_TILT):
            _smallest_in_rows(block, keys[rows], ranked[rows])
        self.ranked = ranked

    def _surcharges(self, tilt: float) -> Iterator[tuple[slice, Floats]]:
        leave, enter = self._penalties
        for rows in row_blocks(self.size, self.deadline):
            block = np.empty((rows.stop - rows.start, self.size))
            _fill_surcharges(self.costs.matrix, leave, enter, self._tree, rows.start, block, tilt)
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
        arcs = _WeightedArcs(self.tails, self.heads, weights)
        _sparse_tree(arcs, np.empty_like(self.tails), leader, lightest, chosen)
        chosen[-1] = weights[: np.searchsorted(self.tails, 1)].argmin()
        ends = (self.tails[chosen], self.heads[chosen])
        excess = np.array([np.bincount(end, minlength=size) for end in ends]) - 1.0
        if self.costs.symmetric:
            excess[:] = (excess[0] + excess[1]) / 2
        return float(weights[chosen].sum() - penalties.sum()), excess


class _SpanningTree(NamedTuple):
    order: Ints
    """Parents come before their children."""
    parent: Ints
    weight: Floats
    """Of the arc between each city and its parent."""


class _WeightedArcs(NamedTuple):
    tails: Ints
    heads: Ints
    weights: Floats


@kernel
def _grow_tree(
    matrix: Ints,
    reverse: Ints,
    leave: Floats,
    enter: Floats,
    tree: _SpanningTree,
    first: int,
    stop: int,
) -> None:
    """Steps `first` to `stop` of Prim's algorithm on all arcs. `reverse` is the transpose."""
    order, parent, weight = tree
    for done in range(first, min(stop, len(order) - 1)):
        city, nearest, least = order[done], done + 1, np.inf
        for place in range(done + 1, len(order)):
            other = order[place]
            outward = matrix[city, other] + leave[city] + enter[other]
            arc = min(outward, reverse[city, other] + leave[other] + enter[city])
            if arc < weight[other]:
                weight[other], parent[other] = arc, city
            if weight[other] < least:
                nearest, least = place, weight[other]
        order[done + 1], order[nearest] = order[nearest], order[done + 1]


@kernel
def _fill_surcharges(
    matrix: Ints,
    leave: Floats,
    enter: Floats,
    tree: _SpanningTree,
    first: int,
    rows: Floats,
    tilt: float,
) -> None:
    """For cities from `first` on, what each arc would add to the tree if forced into it.

    A `tilt` above zero adds that share of the arc's own weight, which breaks ties.
    """
    for city in range(first, first + len(rows)):
        row = rows[city - first]
        _heaviest_on_paths(tree, city, row)
        for other in range(len(matrix)):
            row[other] = (1 + tilt) * (matrix[city, other] + leave[city] + enter[other]) - row[
                other
            ]


@kernel
def _smallest_in_rows(rows: Floats, keys: Floats, columns: Ints) -> None:
    """Fill `columns` with the places of each row's smallest entries, the least first."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            if rows[row, column] < keys[row, -1]:
                _insert(keys[row], columns[row], rows[row, column], column)


@step
def _insert(keys: Floats, items: Ints, key: float, item: int) -> None:
    """Insert into a sorted list, whose last entry drops out."""
    place = len(keys) - 1
    while place > 0 and keys[place - 1] > key:
        keys[place], items[place] = keys[place - 1], items[place - 1]
        place -= 1
    keys[place], items[place] = key, item


@step
def _heaviest_on_paths(tree: _SpanningTree, city: int, heaviest: Floats) -> None:
    """The weight of the heaviest arc on the tree's path from `city` to each other city."""
    order, parent, weight = tree
    for other in range(len(order)):
        heaviest[other] = np.inf
    heaviest[city] = -np.inf
    while city != order[0]:
        heaviest[parent[city]] = max(heaviest[city], weight[city])
        city = parent[city]
    for other in order:
        if heaviest[other] == np.inf:
            heaviest[other] = max(heaviest[parent[other]], weight[other])


@kernel
def _sparse_tree(
    arcs: _WeightedArcs, alive: Ints, leader: Ints, lightest: Ints, chosen: Ints
) -> None:
    """Fill `chosen` with the arcs of a minimum spanning tree, by Boruvka's algorithm."""
    for city in range(len(leader)):
        leader[city] = city
    for arc in range(len(alive)):
        alive[arc] = arc
    count, joined = len(alive), 0
    while count:
        count = _lightest_arcs_out(arcs, alive, count, leader, lightest)
        for arc in lightest:
            if arc >= 0:
                one, other = root_of(leader, arcs.tails[arc]), root_of(leader, arcs.heads[arc])
                if one != other:
                    leader[one] = other
                    chosen[joined] = arc
                    joined += 1


@step
def _lightest_arcs_out(
    arcs: _WeightedArcs, alive: Ints, count: int, leader: Ints, lightest: Ints
) -> int:
    """Find each part's lightest arc, drop the arcs inside parts, and count those that are left."""
    for city in range(len(leader)):
        leader[city] = root_of(leader, city)
        lightest[city] = -1
    left = 0
    for index in range(count):
        arc = alive[index]
        one, other = leader[arcs.tails[arc]], leader[arcs.heads[arc]]
        if one != other:
            alive[left] = arc
            left += 1
            for part in (one, other):
                if lightest[part] < 0 or arcs.weights[arc] < arcs.weights[lightest[part]]:
                    lightest[part] = arc
    return left
