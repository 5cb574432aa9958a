"""Edge assembly crossover for directed tours, after Nagata and Soler.

Where two tours differ, their arcs fall into cycles that alternate between them. A child is the
mother with the father's arcs along one such cycle. That may split it into loops, which are joined
again as cheaply as the candidate arcs allow. A tour here is each city's successor.
"""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.solvers.local_search.moves import Graph
from botbench.planning.solvers.tours.kernels import Flags, Ints

_CHILDREN = 20


class Nursery(NamedTuple):
    """Room to work in, with an entry for each city."""

    after: Ints
    before: Ints
    loop: Ints
    """A city that stands for the child's loop through this one."""
    loop_size: Ints
    loops: Ints
    father_before: Ints
    best: Ints
    tried: Flags

    @classmethod
    def for_size(cls, size: int) -> "Nursery":
        return cls._make([*np.empty((len(cls._fields) - 1, size), np.int64), np.empty(size, bool)])


@kernel
def breed(graph: Graph, mother: Ints, father: Ints, cities: Ints, room: Nursery) -> tuple[int, int]:
    """Try the cycles through the first `cities`, and leave the best child in `room.best`.

    Gives its gain on the mother, which is 0 if none is shorter, and the steps taken.
    """
    size = len(mother)
    for city in range(size):
        room.father_before[father[city]] = city
        room.tried[city] = mother[city] == father[city]
    best = children = 0
    for city in cities:
        if room.tried[city] or children == _CHILDREN:
            continue
        children += 1
        gain = _take_cycle(graph, mother, father, city, room)
        count = _find_loops(room)
        for left in range(count, 1, -1):
            gain += _join_smallest(graph, room, left)
        if gain > best:
            best = gain
            for other in range(size):
                room.best[other] = room.after[other]
    return best, children * size


@step
def _take_cycle(graph: Graph, mother: Ints, father: Ints, city: int, room: Nursery) -> int:
    for other in range(len(mother)):
        room.after[other] = mother[other]
    gain = 0
    while not room.tried[city]:
        room.tried[city] = True
        room.after[city] = father[city]
        gain += graph.matrix[city, mother[city]] - graph.matrix[city, father[city]]
        city = room.father_before[mother[city]]
    return gain


@step
def _find_loops(room: Nursery) -> int:
    for city in range(len(room.after)):
        room.before[room.after[city]] = city
        room.loop[city] = -1
    count = 0
    for city in range(len(room.after)):
        if room.loop[city] < 0:
            room.loop_size[city] = _label(room, city, city)
            room.loops[count] = city
            count += 1
    return count


@step
def _label(room: Nursery, city: int, label: int) -> int:
    size = 0
    while room.loop[city] != label:
        room.loop[city] = label
        city = room.after[city]
        size += 1
    return size


@step
def _join_smallest(graph: Graph, room: Nursery, count: int) -> int:
    """Join the smallest of `count` loops to another, and give the gain."""
    place = 0
    for other in range(1, count):
        if room.loop_size[room.loops[other]] < room.loop_size[room.loops[place]]:
            place = other
    city = small = room.loops[place]
    room.loops[place] = room.loops[count - 1]
    tail, head = small, room.loops[0]
    best = _joint_gain(graph, room, tail, head)
    for _ in range(room.loop_size[small]):
        for other in graph.candidates[city]:
            if room.loop[other] != small:
                gain = _joint_gain(graph, room, city, other)
                if gain > best:
                    best, tail, head = gain, city, other
        city = room.after[city]
    room.loop_size[room.loop[head]] += _label(room, small, room.loop[head])
    other_tail, other_head = room.before[head], room.after[tail]
    room.after[tail], room.after[other_tail] = head, other_head
    room.before[head], room.before[other_head] = tail, other_tail
    return best


@step
def _joint_gain(graph: Graph, room: Nursery, tail: int, head: int) -> int:
    matrix, other_tail, other_head = graph.matrix, room.before[head], room.after[tail]
    removed = matrix[tail, other_head] + matrix[other_tail, head]
    return removed - matrix[tail, head] - matrix[other_tail, other_head]
