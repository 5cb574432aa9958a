"""Sets of cities that a fractional tour crosses too rarely, or barely often enough.

Groups of cities joined by a weight of 1 or more can be merged without losing the last violated
subtour inequality (Padberg and Rinaldi). Every group and every pair of neighbouring groups on the
way is reported. If none is violated, Stoer and Wagner's minimum cut on what is left decides.
"""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.branch_cut.arcs import ArcSet
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints, root_of

EPSILON = 1e-5
_SETS_PER_CITY = 8
_WIDEST = 3.9


class _Groups(NamedTuple):
    """Each group goes by its leader, a city."""

    leader: Ints
    members: Flags
    between: Floats
    """The weight between two groups."""
    boundary: Floats
    """The weight between a group and all others."""
    born: Ints
    """The round in which the group last grew."""


class _Report(NamedTuple):
    sets: Flags
    boundaries: Floats
    filled: Ints


class NarrowSets(NamedTuple):
    """Distinct sets of at most half the cities, the smallest first."""

    sets: Flags
    sizes: Ints
    slacks: Floats
    """Of their subtour inequalities: below 1, and negative where one is violated."""

    def violated(self) -> Flags:
        return self.sets[self.slacks < -10 * EPSILON]


def narrow_sets(arcs: ArcSet, x: Floats) -> NarrowSets:
    size, support = arcs.size, np.flatnonzero(x > EPSILON / 100)
    tails, heads = arcs.tails[support], arcs.heads[support]
    between = np.zeros((size, size))
    between[tails, heads] = x[support]
    between[heads, tails] += x[support]
    born = np.zeros(size, np.int64)
    groups = _Groups(np.arange(size), np.eye(size, dtype=bool), between, np.full(size, 2.0), born)
    room = size * _SETS_PER_CITY
    report = _Report(np.empty((room, size), bool), np.empty(room), np.zeros(1, np.int64))
    _shrink(groups, tails, heads, np.empty(len(tails), bool), report)
    undecided = (report.boundaries[: report.filled[0]] >= 2 - 20 * EPSILON).all()
    left = np.flatnonzero((groups.leader == np.arange(size)) & undecided)
    _minimum_cuts(groups, left, np.empty(len(left)), report)
    return _tidied(report, fewest=arcs.degree + 1)


def _tidied(report: _Report, fewest: int) -> NarrowSets:
    """Smaller sets than `fewest` say no more than the bounds of single arcs."""
    sets = report.sets[: report.filled[0]]
    size = sets.shape[1]
    sizes = np.bitwise_count(np.packbits(sets, axis=1)).sum(axis=1, dtype=np.int64)
    sets[2 * sizes > size] ^= True
    sizes = np.minimum(sizes, size - sizes)
    useful = np.flatnonzero(sizes >= fewest)
    packed = np.packbits(sets[useful], axis=1)
    distinct = useful[np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]]
    order = distinct[sizes[distinct].argsort(kind="stable")]
    return NarrowSets(sets[order], sizes[order], report.boundaries[order] / 2 - 1)


@kernel
def _shrink(groups: _Groups, tails: Ints, heads: Ints, heavy: Flags, report: _Report) -> None:
    for turn in range(len(groups.leader)):
        for arc in range(len(tails)):
            one, other = root_of(groups.leader, tails[arc]), root_of(groups.leader, heads[arc])
            heavy[arc] = one != other and groups.between[one, other] > 1 - EPSILON
            if one != other and max(groups.born[one], groups.born[other]) == turn:
                _report_pair(groups, one, other, report)
        merges = 0
        for arc in range(len(tails)):
            one, other = root_of(groups.leader, tails[arc]), root_of(groups.leader, heads[arc])
            if heavy[arc] and one != other:
                _merge(groups, one, other)
                groups.born[one] = turn + 1
                merges += 1
        for group in range(len(groups.leader)):
            if groups.leader[group] == group and groups.born[group] > turn:
                _report(groups, group, group, groups.boundary[group], report)
        if not merges:
            return


@step
def _report_pair(groups: _Groups, one: int, other: int, report: _Report) -> None:
    boundary = groups.boundary[one] + groups.boundary[other] - 2 * groups.between[one, other]
    _report(groups, one, other, boundary, report)


@step
def _report(groups: _Groups, one: int, other: int, boundary: float, report: _Report) -> None:
    row = report.filled[0]
    # The last quarter of the room is kept for violated sets.
    room = len(report.sets) if boundary < 2 - EPSILON else len(report.sets) * 3 // 4
    if boundary < _WIDEST and row < room:
        union, first, second = report.sets[row], groups.members[one], groups.members[other]
        for city in range(len(union)):
            union[city] = first[city] | second[city]
        report.boundaries[row] = boundary
        report.filled[0] += 1


@step
def _merge(groups: _Groups, one: int, other: int) -> None:
    groups.leader[other] = one
    groups.boundary[one] += groups.boundary[other] - 2 * groups.between[one, other]
    for city in range(len(groups.leader)):
        groups.members[one, city] |= groups.members[other, city]
        if groups.between[other, city] > 0:
            groups.between[one, city] += groups.between[other, city]
            groups.between[city, one] = groups.between[one, city]


@kernel
def _minimum_cuts(groups: _Groups, left: Ints, pull: Floats, report: _Report) -> None:
    """Order the groups by their pull to those before them, merge the last two, and repeat."""
    for count in range(len(left), 2, -1):
        for place in range(count):
            pull[place] = 0
        for done in range(count - 1):
            strongest = done + 1
            for place in range(done + 1, count):
                pull[place] += groups.between[left[done], left[place]]
                if pull[place] > pull[strongest]:
                    strongest = place
            left[done + 1], left[strongest] = left[strongest], left[done + 1]
            pull[done + 1], pull[strongest] = pull[strongest], pull[done + 1]
        merged = left[count - 2]
        _merge(groups, merged, left[count - 1])
        _report(groups, merged, merged, groups.boundary[merged], report)
