"""Inequalities over all arcs, in a form that does not grow with the number of arcs.

An inequality sorts the cities into a few classes, and an arc's coefficient depends only on the
classes of its ends. Class 0 is the largest. For the simplex method, degree equations are
subtracted so that arcs within a class count nothing. That is the sparse form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, kernel
from botbench.planning.solvers.branch_cut.arcs import ArcSet
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints

MOST_CLASSES = 120
_FIRST_SLOTS = 500
_SLOTS_PER_CITY = 3

Coefficients = NDArray[np.int8]


class Inequalities(NamedTuple):
    """By slot: over a tour, `tables[classes[tail], classes[head]]` sums to at most `limits`."""

    classes: NDArray[np.uint8]
    tables: Coefficients
    limits: Ints

    @classmethod
    def blank(cls, slots: int, size: int) -> "Inequalities":
        tables = np.zeros((slots, MOST_CLASSES, MOST_CLASSES), np.int8)
        return cls(np.zeros((slots, size), np.uint8), tables, np.zeros(slots, np.int64))


class CutPool:
    """Inequalities in numbered slots. A slot that is given back stays until its room is needed."""

    def __init__(self, size: int, degree: int) -> None:
        self._size, self._degree = size, degree
        self.stored = Inequalities.blank(_FIRST_SLOTS + _SLOTS_PER_CITY * size, size)
        self._empty = np.arange(len(self.stored.limits))
        self.shelved = self._empty[:0]
        """Cuts that are out of use, the latest first."""

    def take(self, count: int) -> Ints:
        """Slots to write to."""
        while len(self._empty) + len(self.shelved) < count:
            room = len(self.stored.limits)
            self.stored = Inequalities._make(np.concatenate((part, part)) for part in self.stored)
            self.release(np.arange(room, 2 * room))
        slots, self._empty = self._empty[:count], self._empty[count:]
        self.shelved, oldest = np.split(self.shelved, [len(self.shelved) - count + len(slots)])
        return np.concatenate((slots, oldest))

    def release(self, slots: Ints) -> None:
        self._empty = np.concatenate((slots, self._empty))

    def shelve(self, slots: Ints, most: int) -> None:
        self.shelved, oldest = np.split(np.concatenate((slots, self.shelved)), [most])
        self.release(oldest)

    def recall(self, tails: Ints, heads: Ints, x: Floats, least: float, most: int) -> Ints:
        """Take the most violated cuts from the shelf, among those violated by `least`."""
        violations = self.violations(self.shelved, tails, heads, x)
        worst = (-violations).argsort(kind="stable")[:most]
        worst = worst[violations[worst] > least]
        slots, self.shelved = self.shelved[worst], np.delete(self.shelved, worst)
        return slots

    def violations(self, slots: Ints, tails: Ints, heads: Ints, x: Floats) -> Floats:
        violations = np.empty(len(slots))
        _fill_violations(self.stored, slots, tails, heads, x, violations)
        return violations

    def subtours(self, sets: Flags) -> Ints:
        """A set holds fewer of a tour's arcs than it holds cities."""
        slots = self.take(len(sets))
        self.stored.classes[slots] = sets
        self.stored.tables[slots, :2, :2] = (0, 0), (0, 1)
        self.stored.limits[slots] = np.count_nonzero(sets, axis=1) - 1
        return slots

    def arc_bound(self, tail: int, head: int) -> Ints:
        """A tour uses the arc at most once."""
        slots = self.take(1)
        self.stored.classes[slots] = 0
        self.stored.classes[slots, (tail, head)] = 1, 2
        self.stored.tables[slots, :3, :3] = (0, 0, 0), (0, 0, 1), (0, self._degree - 1, 0)
        self.stored.limits[slots] = 1
        return slots

    def coefficients(self, slots: Ints, tails: Ints, heads: Ints, *, sparse: bool) -> Coefficients:
        rows = np.empty((len(slots), len(tails)), np.int8)
        _fill_rows(self.stored, slots, tails, heads, self._degree if sparse else 0, rows)
        return rows

    def sparse_limits(self, slots: Ints) -> Ints:
        cities = np.arange(self._size)
        within = self.coefficients(slots, cities, cities, sparse=False).sum(axis=1)
        return self._degree * (self.stored.limits[slots] - within)

    def reduced_costs(self, arcs: ArcSet, on_degrees: Floats, slots: Ints, duals: Floats) -> Floats:
        """Given the duals of the degree equations, and of some inequalities in sparse form."""
        on_ends = np.stack((on_degrees[: self._size], on_degrees[-self._size :]))
        reduced = arcs.lengths.copy()
        _price(self.stored, slots, duals, self._degree, arcs.starts, arcs.heads, on_ends, reduced)
        return reduced


@inlined
def _sparse(table: Coefficients, degree: int, one: int, other: int) -> int:
    return degree * table[one, other] - table[one, one] - (degree - 1) * table[other, other]


@kernel
def _fill_rows(
    stored: Inequalities, slots: Ints, tails: Ints, heads: Ints, degree: int, rows: Coefficients
) -> None:
    """In the sparse form unless `degree` is 0."""
    for row in range(len(slots)):
        classes, table = stored.classes[slots[row]], stored.tables[slots[row]]
        for arc in range(len(tails)):
            one, other = classes[np.uint64(tails[arc])], classes[np.uint64(heads[arc])]
            if not degree:
                rows[row, arc] = table[one, other]
            else:
                rows[row, arc] = 0 if one == other else _sparse(table, degree, one, other)


@kernel
def _fill_violations(
    stored: Inequalities, slots: Ints, tails: Ints, heads: Ints, x: Floats, violations: Floats
) -> None:
    for row in range(len(slots)):
        classes, table, total = stored.classes[slots[row]], stored.tables[slots[row]], 0.0
        for arc in range(len(x)):
            total += x[arc] * table[classes[np.uint64(tails[arc])], classes[np.uint64(heads[arc])]]
        violations[row] = total - stored.limits[slots[row]]


@kernel
def _price(
    stored: Inequalities,
    slots: Ints,
    duals: Floats,
    degree: int,
    starts: Ints,
    heads: Ints,
    on_ends: Floats,
    reduced: Floats,
) -> None:
    """An arc with an end in class 0 is charged at its other end, so few arcs need a visit."""
    for row in range(len(slots)):
        classes, table, dual = stored.classes[slots[row]], stored.tables[slots[row]], duals[row]
        for city in range(len(classes)):
            one = classes[city]
            if one:
                on_ends[0, city] += dual * _sparse(table, degree, one, 0)
                on_ends[1, city] += dual * _sparse(table, degree, 0, one)
                base = table[one, 0] - table[0, 0]
                for arc in range(np.uint64(starts[city]), np.uint64(starts[city + 1])):
                    other = classes[np.uint64(heads[arc])]
                    if other:
                        reduced[arc] -= dual * degree * (table[one, other] - table[0, other] - base)
    for city in range(len(starts) - 1):
        for arc in range(starts[city], starts[city + 1]):
            reduced[arc] -= on_ends[0, city] + on_ends[1, heads[arc]]
