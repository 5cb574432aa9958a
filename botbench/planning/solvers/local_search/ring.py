"""A tour as an array that changes only by reversing stretches, so a journal can undo it."""

from typing import NamedTuple

from botbench.core.compiling import step
from botbench.planning.solvers.tours.kernels import Ints


class Ring(NamedTuple):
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
def wrapped(ring: Ring, place: int) -> int:
    size = len(ring.order)
    return place - size if place >= size else place + size if place < 0 else place


@step
def beside(ring: Ring, city: int, way: int) -> int:
    """The next city if `way` is 1, and the previous one if it is -1."""
    return ring.order[wrapped(ring, ring.place[city] + way)]


@step
def steps(ring: Ring, origin: int, target: int, way: int) -> int:
    return wrapped(ring, (ring.place[target] - ring.place[origin]) * way)


@step
def _mirror(ring: Ring, first: int, length: int) -> None:
    order, place = ring.order, ring.place
    last = wrapped(ring, first + length - 1)
    for _ in range(length // 2):
        one, other = order[first], order[last]
        order[first], order[last] = other, one
        place[other], place[one] = first, last
        first = first + 1 if first + 1 < len(order) else 0
        last = last - 1 if last else len(order) - 1
    ring.counts[WORK] += length


@step
def reverse(ring: Ring, first: int, length: int) -> None:
    entry = ring.counts[ENTRIES]
    ring.journal[entry, 0], ring.journal[entry, 1] = first, length
    ring.counts[ENTRIES] += 1
    _mirror(ring, first, length)


@step
def undo(ring: Ring, entries: int) -> None:
    """Go back to when the journal had this many entries."""
    for entry in range(ring.counts[ENTRIES] - 1, entries - 1, -1):
        _mirror(ring, ring.journal[entry, 0], ring.journal[entry, 1])
    ring.counts[ENTRIES] = entries


@step
def flip(ring: Ring, outside: int, first: int, last: int) -> None:
    """Turn round the path from `first` to `last` that leads away from the neighbour `outside`.

    The rest of the ring is turned instead if it is shorter, so this is for symmetric costs.
    """
    if beside(ring, first, 1) == outside:
        first, last = last, first
    length = steps(ring, first, last, 1) + 1
    if 2 * length <= len(ring.order):
        reverse(ring, ring.place[first], length)
    else:
        reverse(ring, wrapped(ring, ring.place[last] + 1), len(ring.order) - length)


@step
def swap_stretches(ring: Ring, a: int, b: int, c: int) -> None:
    """Cut before three cities that come in this order, and rejoin with no stretch turned.

    Swapping any two of the three stretches gives the same ring, so the longest stays.
    """
    ab, bc, ca = steps(ring, a, b, 1), steps(ring, b, c, 1), steps(ring, c, a, 1)
    while ca < max(ab, bc):
        a, b, c, ab, bc, ca = b, c, a, bc, ca, ab
    first = ring.place[a]
    reverse(ring, first, ab + bc)
    reverse(ring, first, bc)
    reverse(ring, wrapped(ring, first + bc), ab)
