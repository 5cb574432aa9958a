"""New cuts from old ones, by moving cities from one class to another.

A tour that visits each class in one go obeys the inequality whatever the sizes of the classes. Let
an arc within a class count as much as any further visit to that class could gain (Balas and
Fischetti's clique lifting). Then every tour obeys it however the cities are sorted, as long as no
class is empty. So a local search may sort them to suit the solution at hand.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, kernel, step
from botbench.planning.solvers.branch_cut.pool import MOST_CLASSES, CutPool, Inequalities
from botbench.planning.solvers.tours.kernels import Floats, Ints

_PATIENCE = 20
"""Moves without a better cut. Most gain nothing, as they only follow a path of whole arcs."""
_WORST_MOVE = -0.4
_MOVES_PER_CITY = 2
_RELUCTANCE = 0.01
"""Taken off the gain of a city that has moved before."""


class _Support(NamedTuple):
    """Each city's arcs, out and in."""

    starts: NDArray[np.uint32]
    others: NDArray[np.uint32]
    outward: Floats
    inward: Floats


class _Sorting(NamedTuple):
    table: NDArray[np.int16]
    """With a spare column."""
    classes: NDArray[np.uint8]
    sizes: Ints
    moves: Ints
    """How often each city has moved, or -1 if it is not on the border."""
    border: Ints
    """The cities that have had a neighbour in another class."""
    targets: Ints
    gains: Floats
    journal: Ints
    """The city and the old class of each move."""


def tightened(pool: CutPool, slots: Ints, tails: Ints, heads: Ints, x: Floats) -> Ints:
    """For each of these cuts but subtours, a new one that is sorted to suit the solution."""
    slots = slots[pool.stored.classes[slots].max(axis=1) > 1]
    size, ends = pool.stored.classes.shape[1], np.append(tails, heads)
    order = ends.argsort(kind="stable")
    starts, none = np.searchsorted(ends[order], np.arange(size + 1)), np.zeros(len(x))
    columns = np.append(heads, tails).astype(np.uint32), np.append(x, none), np.append(none, x)
    support = _Support._make([starts.astype(np.uint32), *(column[order] for column in columns)])
    table = np.empty((MOST_CLASSES, MOST_CLASSES + 1), np.int16)
    journal = np.empty((_MOVES_PER_CITY * size, 2), np.int64)
    classes, sizes = np.empty(size, np.uint8), np.empty(MOST_CLASSES, np.int64)
    moves, border, targets = np.empty((3, size), np.int64)
    sorting = _Sorting(table, classes, sizes, moves, border, targets, np.empty(size), journal)
    new = pool.take(len(slots))
    _tighten(pool.stored, slots, new, support, sorting)
    return new


@kernel
def _tighten(
    stored: Inequalities, slots: Ints, new: Ints, support: _Support, sorting: _Sorting
) -> None:
    table, sizes, classes = sorting.table, sorting.sizes, sorting.classes
    for number in range(len(slots)):
        slot, count = slots[number], 0
        for one in range(MOST_CLASSES):
            sizes[one] = 0
        for city in range(len(classes)):
            classes[city] = stored.classes[slot, city]
            sizes[classes[city]] += 1
            count = max(count, classes[city] + 1)
        limit = stored.limits[slot]
        for one in range(count):
            limit -= (sizes[one] - 1) * stored.tables[slot, one, one]
            for other in range(count):
                table[one, other] = stored.tables[slot, one, other]
        _lift(table, count)
        _search(support, sorting)
        slot = new[number]
        for city in range(len(classes)):
            stored.classes[slot, city] = classes[city]
        for one in range(count):
            limit += (sizes[one] - 1) * table[one, one]
            for other in range(count):
                stored.tables[slot, one, other] = table[one, other]
        stored.limits[slot] = limit


@step
def _lift(table: NDArray[np.int16], count: int) -> None:
    """Set the diagonal to the most that a tour gains by a visit between two other classes."""
    never = 1000
    for one in range(count):
        table[one, one] = never
    for visited in range(count):
        table[visited, visited] = most = -never
        for before in range(count):
            if before != visited:
                onward, one_row, other_row = np.int16(-never), table[visited], table[before]
                for after in range(count):
                    onward = max(onward, np.int16(one_row[after] - other_row[after]))
                most = max(most, table[before, visited] + onward)
        table[visited, visited], table[visited, -1] = never, most
    for one in range(count):
        table[one, one] = table[one, -1]


@step
def _search(support: _Support, sorting: _Sorting) -> None:
    """Make the best move, even at a small loss, and in the end go back to the best sorting."""
    classes, gains, listed = sorting.classes, sorting.gains, _rate_border(support, sorting)
    made = best_made = 0
    total = best = 0.0
    while made < best_made + _PATIENCE:
        city, most = -1, _WORST_MOVE
        for other in sorting.border[:listed]:
            if gains[other] >= most and sorting.sizes[classes[other]] > 1:
                city, most = other, gains[other] - 1e-9
        if city < 0:
            break
        total += gains[city] + _RELUCTANCE * sorting.moves[city]
        sorting.journal[made, 0], sorting.journal[made, 1] = city, classes[city]
        _move(sorting, city, sorting.targets[city])
        sorting.moves[city] += 1
        made += 1
        if total > best + 1e-6:
            best, best_made = total, made
        listed = _rate(support, sorting, city, listed)
        for arc in range(support.starts[city], support.starts[city + 1]):
            listed = _rate(support, sorting, np.int64(support.others[arc]), listed)
    for entry in range(made - 1, best_made - 1, -1):
        _move(sorting, sorting.journal[entry, 0], sorting.journal[entry, 1])


@step
def _rate_border(support: _Support, sorting: _Sorting) -> int:
    # A plain 0 would have `_rate` compiled a second time, for that literal.
    classes, listed = sorting.classes, np.int64(0)
    for city in range(len(classes)):
        sorting.moves[city] = -1
    for city in range(len(classes)):
        if classes[city]:
            for arc in range(support.starts[city], support.starts[city + 1]):
                other = support.others[arc]
                if classes[other] != classes[city]:
                    for end in (city, np.int64(other)):
                        if sorting.moves[end] < 0:
                            listed = _rate(support, sorting, end, listed)
    return int(listed)


@inlined
def _move(sorting: _Sorting, city: int, target: int) -> None:
    sorting.sizes[sorting.classes[city]] -= 1
    sorting.sizes[target] += 1
    sorting.classes[city] = target


@step
def _rate(support: _Support, sorting: _Sorting, city: Any, listed: Any) -> Any:
    """Find the city's best move to a neighbour's class. Gives the new length of the border."""
    if sorting.moves[city] < 0:
        sorting.moves[city], sorting.border[listed] = 0, city
        listed += 1
    table, classes, own, best = sorting.table, sorting.classes, sorting.classes[city], -np.inf
    first, stop = support.starts[city], support.starts[city + 1]
    for choice in range(first, stop if sorting.moves[city] < _MOVES_PER_CITY else first):
        target = classes[support.others[choice]]
        if target != own:
            gain = float(table[own, own] - table[target, target])
            for arc in range(first, stop):
                other = classes[support.others[arc]]
                gain += support.outward[arc] * (table[target, other] - table[own, other])
                gain += support.inward[arc] * (table[other, target] - table[other, own])
            if gain > best:
                best, sorting.targets[city] = gain, target
    sorting.gains[city] = best - _RELUCTANCE * sorting.moves[city]
    return listed
