"""Lin-Kernighan search with 3-opt moves as its steps.

In the usual notation a move removes the tour's edges (t1, t2), (t3, t4) and (t5, t6) and adds
(t2, t3), (t4, t5) and (t6, t1), where t3 and t5 are candidates and the gain stays positive all
along. If no move shortens the tour, the most promising one is made anyway and the search goes on
from its last edge. With directed costs, every edge is read as an arc from the even city to the
odd one, and only the move that turns no stretch round is allowed.
"""

from typing import NamedTuple

from botbench.core.compiling import step
from botbench.planning.solvers.tours.kernels import Ints

MAX_DEPTH = 10
_WORK_PER_TRY = 16


class ArrayTour(NamedTuple):
    """A tour that changes only by reversing stretches, so a journal can undo it."""

    order: Ints
    place: Ints
    """Where each city stands in `order`."""
    journal: Ints
    """The first place and the length of each reversal since the last commit."""
    counts: Ints
    """Indexed by `ENTRIES` and `WORK`."""


ENTRIES, WORK = 0, 1
"""Journal entries in use, and array steps done."""


@step
def wrapped(tour: ArrayTour, place: int) -> int:
    size = len(tour.order)
    return place - size if place >= size else place + size if place < 0 else place


@step
def beside(tour: ArrayTour, city: int, way: int) -> int:
    """The next city if `way` is 1, and the previous one if it is -1."""
    return tour.order[wrapped(tour, tour.place[city] + way)]


@step
def steps(tour: ArrayTour, origin: int, target: int, way: int) -> int:
    return wrapped(tour, (tour.place[target] - tour.place[origin]) * way)


@step
def _mirror(tour: ArrayTour, first: int, length: int) -> None:
    order, place = tour.order, tour.place
    last = wrapped(tour, first + length - 1)
    for _ in range(length // 2):
        one, other = order[first], order[last]
        order[first], order[last] = other, one
        place[other], place[one] = first, last
        first = first + 1 if first + 1 < len(order) else 0
        last = last - 1 if last else len(order) - 1
    tour.counts[WORK] += length


@step
def reverse(tour: ArrayTour, first: int, length: int) -> None:
    entry = tour.counts[ENTRIES]
    tour.journal[entry, 0], tour.journal[entry, 1] = first, length
    tour.counts[ENTRIES] += 1
    _mirror(tour, first, length)


@step
def undo(tour: ArrayTour, entries: int) -> None:
    """Go back to when the journal had this many entries."""
    for entry in range(tour.counts[ENTRIES] - 1, entries - 1, -1):
        _mirror(tour, tour.journal[entry, 0], tour.journal[entry, 1])
    tour.counts[ENTRIES] = entries


@step
def flip(tour: ArrayTour, outside: int, first: int, last: int) -> None:
    """Turn round the path from `first` to `last` that leads away from the neighbour `outside`.

    The rest of the tour is turned instead if it is shorter, so this is for symmetric costs.
    """
    if beside(tour, first, 1) == outside:
        first, last = last, first
    length = steps(tour, first, last, 1) + 1
    if 2 * length <= len(tour.order):
        reverse(tour, tour.place[first], length)
    else:
        reverse(tour, wrapped(tour, tour.place[last] + 1), len(tour.order) - length)


@step
def swap_stretches(tour: ArrayTour, a: int, b: int, c: int) -> None:
    """Cut before three cities that come in this order, and rejoin with no stretch turned.

    Swapping any two of the three stretches gives the same tour, so the longest stays.
    """
    ab, bc, ca = steps(tour, a, b, 1), steps(tour, b, c, 1), steps(tour, c, a, 1)
    while ca < max(ab, bc):
        a, b, c, ab, bc, ca = b, c, a, bc, ca, ab
    first = tour.place[a]
    reverse(tour, first, ab + bc)
    reverse(tour, first, bc)
    reverse(tour, wrapped(tour, first + bc), ab)


class CandidateGraph(NamedTuple):
    matrix: Ints
    leave: Ints
    enter: Ints
    """Penalties on a city's arcs. They add the same to every tour, but sharpen partial gains."""
    candidates: Ints
    symmetric: bool


@step
def cost(graph: CandidateGraph, tail: int, head: int) -> int:
    return graph.matrix[tail, head] + graph.leave[tail] + graph.enter[head]


@step
def improve_from(
    graph: CandidateGraph, tour: ArrayTour, chain: Ints, t2: int, way: int
) -> tuple[int, int]:
    """The gain of a chain of moves from `t2`, and how many cities of `chain` it touched."""
    entries = tour.counts[ENTRIES]
    t1 = beside(tour, t2, -way)
    chain[0], chain[1] = t1, t2
    gain = cost(graph, t2, t1)
    for used in range(2, 2 + 4 * MAX_DEPTH, 4):
        gain = _choose_move(graph, tour, chain, used, gain)
        if gain <= 0:
            break
        closed = gain - cost(graph, chain[used + 3], t1)
        if closed <= 0 and used == 4 * MAX_DEPTH - 2:
            break
        _make_move(tour, chain, used)
        if closed > 0:
            return closed, used + 4
    undo(tour, entries)
    return 0, 0


@step
def _choose_move(graph: CandidateGraph, tour: ArrayTour, chain: Ints, used: int, gain: int) -> int:
    """Append t3 to t6 of the first improving move, or else the best, and give its open gain."""
    t1, t2 = chain[0], chain[used - 1]
    way = 1 if beside(tour, t1, 1) == t2 else -1
    best = 0
    for t3 in graph.candidates[t2]:
        g1 = gain - cost(graph, t2, t3)
        if g1 <= 0 or t3 == t1 or t3 == beside(tour, t2, way):
            continue
        for side in range(1 + graph.symmetric):
            t4 = beside(tour, t3, -way if side else way)
            if _was_added(chain, used, t3, t4):
                continue
            g2 = g1 + cost(graph, t4, t3)
            if side and g2 > cost(graph, t4, t1):
                chain[used], chain[used + 1], chain[used + 2], chain[used + 3] = t3, t4, t4, t4
                return g2
            best, improves = _choose_end(graph, tour, chain, used, way, t3, t4, g2, best)
            if improves:
                return best
    return best


@step
def _choose_end(
    graph: CandidateGraph,
    tour: ArrayTour,
    chain: Ints,
    used: int,
    way: int,
    t3: int,
    t4: int,
    g2: int,
    best: int,
) -> tuple[int, bool]:
    t1, t2 = chain[0], chain[used - 1]
    reach = steps(tour, t2, t3, way)
    split = beside(tour, t3, way) == t4  # Then t2 to t3 is a loop, which the last cut must open.
    tour.counts[WORK] += _WORK_PER_TRY * graph.candidates.shape[1]
    for t5 in graph.candidates[t4]:
        g3 = g2 - cost(graph, t4, t5)
        if g3 <= 0 or t5 in (t1, t3):
            continue
        inside = steps(tour, t2, t5, way) < reach
        if split and not inside:
            continue
        for side in range(1 + (split and graph.symmetric and t5 != t2)):
            t6 = beside(tour, t5, way if inside and not side else -way)
            g4 = g3 + cost(graph, t6, t5)
            improves = g4 > cost(graph, t6, t1)
            if t6 != t4 and (improves or (g4 > best and not _was_added(chain, used, t5, t6))):
                chain[used], chain[used + 1], chain[used + 2], chain[used + 3] = t3, t4, t5, t6
                best = g4
                if improves:
                    return best, True
    return best, False


@step
def _was_added(chain: Ints, used: int, one: int, other: int) -> bool:
    for index in range(1, used - 1, 2):
        tail, head = chain[index], chain[index + 1]
        if (tail == one and head == other) or (tail == other and head == one):
            return True
    return False


@step
def _make_move(tour: ArrayTour, chain: Ints, used: int) -> None:
    t1, t2 = chain[0], chain[used - 1]
    t3, t4, t5, t6 = chain[used], chain[used + 1], chain[used + 2], chain[used + 3]
    way = 1 if beside(tour, t1, 1) == t2 else -1
    if beside(tour, t3, way) != t4:
        flip(tour, t1, t2, t4)
        if t5 != t4:  # Otherwise it is a 2-opt move.
            flip(tour, t1, t4, t6)
    elif beside(tour, t5, way) != t6:
        flip(tour, t1, t2, t6)
        flip(tour, t2, t5, t3)
    elif way == 1:
        swap_stretches(tour, t2, t6, t4)
    else:
        swap_stretches(tour, t1, t3, t5)
