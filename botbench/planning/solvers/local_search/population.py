"""Evolution of directed tours. Moves that reverse nothing are few, so kicks alone get stuck."""

from dataclasses import dataclass

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.crossover import Nursery, breed
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.tours.kernels import Ints

_MEMBERS = 30
_MOST_CITIES = 1_500
"""Beyond this, kicks gain more in the same time."""
_DESCENT_WORK_PER_CITY = 5
_IDLE_GENERATIONS = 2
_STEPS_PER_WORK = 120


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
    room = Nursery.for_size(size)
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
