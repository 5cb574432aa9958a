"""Edge assembly crossover for directed tours, after Nagata and Soler.

Where two tours differ, their arcs fall into cycles that alternate between them. A child is the
mother with the father's arcs along one such cycle. That may split it into loops, which are joined
again as cheaply as the candidate arcs allow. A tour here is each city's successor.

Moves that reverse nothing are few, so with directed costs kicks alone get stuck.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from botbench.core.compiling import kernel, step
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.local_search.lin_kernighan import CandidateGraph
from botbench.planning.solvers.tours.kernels import Flags, Ints

_MEMBERS = 30
_MOST_CITIES = 1_500
"""Beyond this, kicks gain more in the same time."""
_DESCENT_WORK_PER_CITY = 5
_IDLE_GENERATIONS = 2
_STEPS_PER_WORK = 120
_CHILDREN = 20


@dataclass
class _Member:
    length: int
    successors: Ints

    @classmethod
    def of(cls, improver: Improver) -> "_Member":
        successors = np.empty_like(improver.tour)
        successors[improver.tour] = np.roll(improver.tour, -1)
        return cls(improver.length, successors)

    def tour(self) -> list[int]:
        successors, tour = self.successors.tolist(), [0]
        while len(tour) < len(successors):
            tour.append(successors[tour[-1]])
        return tour


def evolve(improver: Improver, bound: int, deadline: Deadline) -> float:
    """Cross the best tour and fresh ones until none improves. Gives about the work it took."""
    size = len(improver.tour)
    if improver.costs.symmetric or size > _MOST_CITIES or improver.meets(bound):
        return 0
    random = np.random.default_rng(improver.fresh_seed())
    members = [_Member.of(improver)]
    while len(members) < _MEMBERS and not deadline.expired():
        founder = Improver(improver.costs, improver.graph, len(members), random.permutation(size))
        founder.run(size * _DESCENT_WORK_PER_CITY, deadline, bound)
        deadline.spend(100)
        members.append(_Member.of(founder))
    idle = 0
    while idle < _IDLE_GENERATIONS and not deadline.expired():
        idle = 0 if _next_generation(members, improver, random, deadline) else idle + 1
    best = min(members, key=lambda member: member.length)
    if best.length < improver.length:
        improver.restart(best.tour())
    return 2 * _MEMBERS * _DESCENT_WORK_PER_CITY * size


def _next_generation(
    members: list[_Member], improver: Improver, random: np.random.Generator, deadline: Deadline
) -> bool:
    """A child replaces only its mother, which keeps the members diverse. Tells if any did."""
    size, improved = len(improver.tour), False
    room = Workspace.for_size(size)
    order, cities = random.permutation(len(members)), random.permutation(size)
    for one, other in zip(order, np.roll(order, 1), strict=True):
        mother, father = members[one], members[other]
        gain, steps = breed(improver.graph, mother.successors, father.successors, cities, room)
        deadline.spend(5 + steps / _STEPS_PER_WORK)
        if gain:
            mother.length -= gain
            mother.successors[:] = room.best
            improved = True
    return improved


class Workspace(NamedTuple):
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
    def for_size(cls, size: int) -> "Workspace":
        return cls._make([*np.empty((len(cls._fields) - 1, size), np.int64), np.empty(size, bool)])


@kernel
def breed(
    graph: CandidateGraph, mother: Ints, father: Ints, cities: Ints, room: Workspace
) -> tuple[int, int]:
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
def _take_cycle(
    graph: CandidateGraph, mother: Ints, father: Ints, city: int, room: Workspace
) -> int:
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
def _find_loops(room: Workspace) -> int:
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
def _label(room: Workspace, city: int, label: int) -> int:
    size = 0
    while room.loop[city] != label:
        room.loop[city] = label
        city = room.after[city]
        size += 1
    return size


@step
def _join_smallest(graph: CandidateGraph, room: Workspace, count: int) -> int:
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
def _joint_gain(graph: CandidateGraph, room: Workspace, tail: int, head: int) -> int:
    matrix, other_tail, other_head = graph.matrix, room.before[head], room.after[tail]
    removed = matrix[tail, other_head] + matrix[other_tail, head]
    return removed - matrix[tail, head] - matrix[other_tail, other_head]
