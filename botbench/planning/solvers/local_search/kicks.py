"""Iterated search: kick the tour with a double bridge, repair it, and keep it unless worse."""

from typing import NamedTuple

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.local_search.moves import MAX_DEPTH, Graph, cost, improve_from
from botbench.planning.solvers.local_search.ring import (
    ENTRIES,
    WORK,
    Ring,
    beside,
    reverse,
    steps,
    undo,
    wrapped,
)
from botbench.planning.solvers.tours.kernels import Flags, Ints

_LONGEST_WALK = 30
WAITING, RANDOM = 2, 3
"""More entries of `Ring.counts`: cities on the stack, and the state of the random numbers."""


class Agenda(NamedTuple):
    """The cities near which the tour has changed since they were last looked at."""

    stack: Ints
    listed: Flags
    chain: Ints


@kernel
def search(graph: Graph, ring: Ring, agenda: Agenda, work: int) -> tuple[int, int]:
    """Finish any waiting repairs, then kick until the work is done. Gives the gain and kicks."""
    ring.counts[WORK] = total = kicks = 0
    while ring.counts[WORK] < work:
        ring.counts[ENTRIES] = 0
        if ring.counts[WAITING]:
            total += _repair_next(graph, ring, agenda)
            continue
        gain = _double_bridge(graph, ring, agenda)
        while ring.counts[WAITING] and ring.counts[ENTRIES] + 3 * MAX_DEPTH < len(ring.journal):
            gain += _repair_next(graph, ring, agenda)
        if gain >= 0:
            total += gain
        else:
            undo(ring, 0)
        kicks += 1
    return total, kicks


@step
def _repair_next(graph: Graph, ring: Ring, agenda: Agenda) -> int:
    ring.counts[WAITING] -= 1
    ring.counts[WORK] += 80
    city = agenda.stack[ring.counts[WAITING]]
    agenda.listed[city] = False
    for way in range(-1, 2 * graph.symmetric, 2):
        gain, touched = improve_from(graph, ring, agenda.chain, city, way)
        for index in range(touched):
            _note(ring, agenda, agenda.chain[index])
        if gain:
            return gain
    return 0


@step
def _note(ring: Ring, agenda: Agenda, city: int) -> None:
    if not agenda.listed[city]:
        agenda.listed[city] = True
        agenda.stack[ring.counts[WAITING]] = city
        ring.counts[WAITING] += 1


@step
def _random(ring: Ring, limit: int) -> int:
    ring.counts[RANDOM] = ring.counts[RANDOM] * 6364136223846793005 + 1442695040888963407
    return (ring.counts[RANDOM] >> 24 & 2**39 - 1) % limit


@step
def _wander(graph: Graph, ring: Ring, city: int) -> int:
    """A city near this one, though not always near it on the tour."""
    for _ in range(1 + _random(ring, len(ring.order)) % _LONGEST_WALK):
        city = graph.candidates[city, _random(ring, graph.candidates.shape[1])]
        city = beside(ring, city, _random(ring, len(ring.order)) % 3 - 1)
    return city


@step
def _double_bridge(graph: Graph, ring: Ring, agenda: Agenda) -> int:
    """Cut before four cities, so that stretches A B C D become C B A D. Gives the gain."""
    ring.counts[WORK] += 1200
    a = _random(ring, len(ring.order))
    b, c, d = _wander(graph, ring, a), _wander(graph, ring, a), _wander(graph, ring, a)
    to_b, to_c, to_d = steps(ring, a, b, 1), steps(ring, a, c, 1), steps(ring, a, d, 1)
    first, last = min(to_b, to_c, to_d), max(to_b, to_c, to_d)
    middle = to_b + to_c + to_d - first - last
    if not 0 < first < middle < last:
        return 0
    start = ring.place[a]
    one, two, three, four = first, middle - first, last - middle, len(ring.order) - last
    while four < max(one, two, three):
        start, one, two, three, four = wrapped(ring, start + one), two, three, four, one
    gain = _joints(graph, ring, agenda, start, one, two, three)
    reverse(ring, start, one + two + three)
    reverse(ring, start, three)
    reverse(ring, wrapped(ring, start + three), two)
    reverse(ring, wrapped(ring, start + three + two), one)
    return gain - _joints(graph, ring, agenda, start, three, two, one)


@step
def _joints(
    graph: Graph, ring: Ring, agenda: Agenda, start: int, one: int, two: int, three: int
) -> int:
    """The cost of the arcs around three stretches of these lengths, whose ends are noted."""
    total = 0
    for place in (start, start + one, start + one + two, start + one + two + three):
        tail, head = ring.order[wrapped(ring, place - 1)], ring.order[wrapped(ring, place)]
        total += cost(graph, tail, head)
        _note(ring, agenda, tail)
        _note(ring, agenda, head)
    return total
