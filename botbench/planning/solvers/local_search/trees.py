"""Kernels on spanning trees under penalties, where an arc costs `matrix + leave + enter`.

A tree may use an arc in either direction, so the same code serves directed costs.
"""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.tours.kernels import Floats, Ints, root_of


class Tree(NamedTuple):
    order: Ints
    """Parents come before their children."""
    parent: Ints
    weight: Floats
    """Of the arc between each city and its parent."""


class Arcs(NamedTuple):
    tails: Ints
    heads: Ints
    weights: Floats


@kernel
def grow_tree(
    matrix: Ints, reverse: Ints, leave: Floats, enter: Floats, tree: Tree, first: int, stop: int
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
def surcharges(
    matrix: Ints, leave: Floats, enter: Floats, tree: Tree, first: int, rows: Floats, tilt: float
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
def smallest_in_rows(rows: Floats, keys: Floats, columns: Ints) -> None:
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
def _heaviest_on_paths(tree: Tree, city: int, heaviest: Floats) -> None:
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
def sparse_tree(arcs: Arcs, alive: Ints, leader: Ints, lightest: Ints, chosen: Ints) -> None:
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
def _lightest_arcs_out(arcs: Arcs, alive: Ints, count: int, leader: Ints, lightest: Ints) -> int:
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
