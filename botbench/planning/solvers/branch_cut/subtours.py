"""Sets of cities that a fractional tour crosses too rarely, or barely often enough.

Two groups of cities that send each other half of their weight can be merged without losing the
last violated subtour inequality (Padberg and Rinaldi). Where none do, a phase of Stoer and Wagner's
minimum cut finds some that can. Every group and every pair of neighbouring groups is reported,
and so are the sets that grow from each path of whole arcs.
"""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import inlined, kernel, step
from botbench.planning.solvers.tours.kernels import Flags, Floats, Ints, root_of

EPSILON = 1e-5
_SETS_PER_CITY = 30
_WIDEST, _WIDEST_GROWN = 3.9, 2.99
"""Of the boundaries that are reported."""
_MOST_GROWN = 20


class NarrowSets(NamedTuple):
    """Distinct sets of at most half the cities, the smallest first."""

    sizes: Ints
    slacks: Floats
    """Of their subtour inequalities: below 1, and negative where one is violated."""
    places: Ints
    """Each city's place in an order in which every group is one stretch."""
    stretches: Ints
    """The starts and stops of a list of groups."""
    chains: Ints
    """For each set, the start and stop of its groups in that list, and 1 if it is all but them."""

    def combined(self, of_cities: Ints, which: Ints | Flags | slice) -> Ints:
        """Given a bit set for each city, the exclusive or over each of these sets."""
        before = np.zeros((len(of_cities) + 1, of_cities.shape[1]), np.int64)
        before[self.places + 1] = of_cities
        np.bitwise_xor.accumulate(before, out=before)
        listed = np.zeros((self.stretches.shape[1] + 1, of_cities.shape[1]), np.int64)
        starts, stops = before.take(self.stretches, axis=0)
        np.bitwise_xor(starts, stops, out=listed[1:])
        np.bitwise_xor.accumulate(listed, out=listed)
        first, stop, outside = self.chains[:, which]
        return (
            listed.take(first, axis=0) ^ listed.take(stop, axis=0) ^ outside[:, None] * before[-1]
        )

    def members(self, which: Ints) -> Flags:
        members = np.empty((len(which), len(self.places)), bool)
        _fill_members(self, which, np.empty(len(self.places), bool), members)
        return members


class _Report(NamedTuple):
    listed: Ints
    """Groups. A set is a run of them."""
    firsts: Ints
    boundaries: Floats
    """Of the run from the entry's `firsts` to the entry."""


class _Groups(NamedTuple):
    """The cities are the first groups, and each merge makes the next."""

    leader: Ints
    size: Ints
    offset: Ints
    """Where the group starts within the one that it became part of, and in the end, overall."""
    parent: Ints
    first: Ints
    """The group's list of edges, or -1."""
    mark: Ints
    live: Ints
    frontier: Ints
    counts: Ints
    boundary: Floats
    pull: Floats


_MADE, _LIVE, _EDGES, _REPORTED = range(4)
"""The entries of `_Groups.counts`."""


class _Edges(NamedTuple):
    """Each is listed in both directions."""

    tails: Ints
    heads: Ints
    next: Ints
    weights: Floats


def narrow_sets(size: int, tails: Ints, heads: Ints, x: Floats, fewest: int) -> NarrowSets:
    """Of at least `fewest` cities, since smaller ones say no more than the bounds of arcs."""
    groups = _Groups._make([*np.zeros((9, 2 * size), np.int64), *np.zeros((2, 2 * size))])
    groups.leader[:] = groups.parent[:] = groups.live[:] = np.arange(2 * size)
    groups.size[:size] = 1
    groups.counts[:3] = size, size, 2 * len(x)
    ends = np.concatenate((tails, heads)), np.concatenate((heads, tails))
    edges = _Edges(*ends, np.empty(2 * len(x), np.int64), np.concatenate((x, x)))
    room = size * _SETS_PER_CITY
    report = _Report._make([*np.empty((2, room), np.int64), np.empty(room)])
    _shrink(groups, edges, report)

    listed, firsts, boundaries = _Report._make(part[: groups.counts[_REPORTED]] for part in report)
    before = np.append(0, groups.size[listed].cumsum())
    sizes = before[1:] - before[firsts]
    stretches = groups.offset[listed] + groups.size[listed] * np.array([[0], [1]])
    chains = np.stack((firsts, np.arange(len(firsts)) + 1, 2 * sizes > size))
    sets = NarrowSets(
        np.minimum(sizes, size - sizes), boundaries / 2 - 1, groups.offset[:size], stretches, chains
    )
    useful = np.flatnonzero((boundaries < _WIDEST) & (sets.sizes >= fewest))
    keys = sets.combined(np.random.default_rng(0).integers(2**63, size=(size, 1)), useful)
    distinct = useful[np.unique(keys[:, 0], return_index=True)[1]]
    order = distinct[sets.sizes[distinct].argsort(kind="stable")]
    return sets._replace(
        sizes=sets.sizes[order], slacks=sets.slacks[order], chains=chains.take(order, axis=1)
    )


@kernel
def _fill_members(sets: NarrowSets, which: Ints, by_place: Flags, members: Flags) -> None:
    for row in range(len(which)):
        outside = sets.chains[2, which[row]] == 1
        for place in range(len(by_place)):
            by_place[place] = outside
        for entry in range(sets.chains[0, which[row]], sets.chains[1, which[row]]):
            for place in range(sets.stretches[0, entry], sets.stretches[1, entry]):
                by_place[place] = not outside
        for city in range(len(by_place)):
            members[row, city] = by_place[np.uint64(sets.places[city])]


@kernel
def _shrink(groups: _Groups, edges: _Edges, report: _Report) -> None:
    counts, reported, turn = groups.counts, 0, 0
    while counts[_EDGES]:
        _contract(groups, edges)
        made = counts[_MADE]
        for group in groups.live[: counts[_LIVE]]:
            if group >= reported and groups.size[group] > 1:
                _report(groups, group, -1, groups.boundary[group], report)
            if turn == 1:
                _grow(groups, edges, group, report)
        for edge in range(counts[_EDGES]):
            one, other, weight = edges.tails[edge], edges.heads[edge], edges.weights[edge]
            if one > other:
                out, back = groups.boundary[one], groups.boundary[other]
                if one >= reported and turn and out + back - 2 * weight < _WIDEST:
                    _report(groups, one, other, out + back - 2 * weight, report)
                if 2 * weight > max(out, back) - EPSILON:
                    _merge(groups, one, other)
        if counts[_EDGES] and counts[_MADE] == made:
            _merge_by_adjacency(groups, edges)
        reported, turn = made, turn + 1
    taken = 0
    for group in range(counts[_MADE] - 1, -1, -1):
        if groups.parent[group] == group:
            groups.offset[group] = taken
            taken += groups.size[group]
        else:
            groups.offset[group] += groups.offset[groups.parent[group]]


@step
def _contract(groups: _Groups, edges: _Edges) -> None:
    """Let the edges join the present groups, with parallel ones added up."""
    counts, live = groups.counts, 0
    for group in range(counts[_MADE]):
        if groups.leader[group] == group:
            groups.live[live] = group
            groups.first[group] = groups.mark[group] = -1
            groups.boundary[group] = 0
            live += 1
    kept = 0
    for edge in range(counts[_EDGES]):
        one = root_of(groups.leader, edges.tails[edge])
        other, weight = root_of(groups.leader, edges.heads[edge]), edges.weights[edge]
        if one == other:
            continue
        groups.boundary[one] += weight
        twin = groups.first[one]
        while twin >= 0 and edges.heads[twin] != other:
            twin = edges.next[twin]
        if twin >= 0:
            edges.weights[twin] += weight
        else:
            edges.tails[kept], edges.heads[kept], edges.weights[kept] = one, other, weight
            edges.next[kept], groups.first[one] = groups.first[one], kept
            kept += 1
    counts[_LIVE], counts[_EDGES] = live, kept


@step
def _merge_by_adjacency(groups: _Groups, edges: _Edges) -> None:
    """Order the groups by their pull to those before them.

    No cut below its pull parts a group from the one before. The last one's pull is its boundary.
    """
    groups.frontier[0] = previous = edges.tails[0]
    mark, waiting = len(groups.mark), 1
    groups.mark[previous], groups.pull[previous] = mark, 0
    while waiting:
        group, reached, waiting = _take_strongest(groups, edges, waiting, mark)
        if reached > 2 - EPSILON or not waiting:
            _merge(groups, previous, group)
        previous = group


@step
def _merge(groups: _Groups, one: int, other: int) -> None:
    one, other = root_of(groups.leader, one), root_of(groups.leader, other)
    if one != other:
        both = groups.counts[_MADE]
        groups.counts[_MADE] += 1
        groups.leader[one] = groups.leader[other] = both
        groups.parent[one] = groups.parent[other] = both
        groups.offset[other] = groups.size[one]
        groups.size[both] = groups.size[one] + groups.size[other]


@step
def _report(groups: _Groups, one: int, other: int, boundary: float, report: _Report) -> None:
    """A pair of groups, or one alone if `other` is -1."""
    first = groups.counts[_REPORTED]
    # The last quarter of the room is kept for violated sets.
    room = len(report.listed) if boundary < 2 - EPSILON else len(report.listed) * 3 // 4
    if first + 1 < room:
        if other >= 0:
            _list(groups, other, first, np.inf, report)
        _list(groups, one, first, boundary, report)


@inlined
def _list(groups: _Groups, group: int, first: int, boundary: float, report: _Report) -> None:
    entry = groups.counts[_REPORTED]
    report.listed[entry], report.firsts[entry], report.boundaries[entry] = group, first, boundary
    groups.counts[_REPORTED] += 1


@step
def _grow(groups: _Groups, edges: _Edges, seed: int, report: _Report) -> None:
    """Report the sets that arise from a group by taking in the neighbour of the strongest pull."""
    first = stop = groups.counts[_REPORTED]
    if first + _MOST_GROWN > len(report.listed) // 2:
        return
    groups.frontier[0], groups.mark[seed], groups.pull[seed] = seed, seed, 0
    waiting, boundary = 1, 0.0
    while waiting and groups.counts[_REPORTED] < first + _MOST_GROWN:
        group, pull, waiting = _take_strongest(groups, edges, waiting, seed)
        boundary += groups.boundary[group] - 2 * pull
        _list(groups, group, first, boundary if boundary < _WIDEST_GROWN else np.inf, report)
        if boundary < _WIDEST_GROWN:
            stop = groups.counts[_REPORTED]
    groups.counts[_REPORTED] = stop


@step
def _take_strongest(
    groups: _Groups, edges: _Edges, waiting: int, mark: int
) -> tuple[int, float, int]:
    """Of the frontier, which its neighbours join. Gives it, its pull and the frontier's length."""
    frontier, pull, strongest = groups.frontier, groups.pull, 0
    for place in range(1, waiting):
        if pull[frontier[place]] > pull[frontier[strongest]]:
            strongest = place
    group = frontier[strongest]
    waiting -= 1
    frontier[strongest], edge = frontier[waiting], groups.first[group]
    while edge >= 0:
        other = edges.heads[edge]
        if groups.mark[other] != mark:
            groups.mark[other], pull[other], frontier[waiting] = mark, 0, other
            waiting += 1
        pull[other] += edges.weights[edge]
        edge = edges.next[edge]
    return group, pull[group], waiting
