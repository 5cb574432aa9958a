"""A local search that can be run a little at a time."""

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search.kicks import RANDOM, WAITING, Agenda, search
from botbench.planning.solvers.local_search.moves import MAX_DEPTH, Graph
from botbench.planning.solvers.local_search.ring import WORK, Ring
from botbench.planning.solvers.tours.costs import Costs, Tour

_STEPS_PER_WORK = 900
_WORK_PER_CALL = 500
_JOURNAL_ENTRIES = 4096


class Improver:
    """`tour` and `length` are the best so far."""

    def __init__(self, costs: Costs, graph: Graph, seed: int, start: Tour) -> None:
        size = len(costs.matrix)
        self.costs, self.graph = costs, graph
        self.tour = np.array(start, np.int64)
        self.length = costs.length(self.tour)
        self.kicks = 0
        cities = np.arange(size, dtype=np.int64)
        journal = np.empty((_JOURNAL_ENTRIES, 2), np.int64)
        self._ring = Ring(cities.copy(), cities.copy(), journal, np.zeros(4, np.int64))
        self._ring.counts[RANDOM] = int(seed) % 2**63
        self._agenda = Agenda(cities, np.ones(size, bool), np.empty(2 + 4 * MAX_DEPTH, np.int64))
        self.restart(self.tour)

    def restart(self, tour: Tour) -> None:
        """Go on from another tour."""
        ring, agenda = self._ring, self._agenda
        ring.order[:] = agenda.stack[:] = tour
        ring.place[ring.order] = np.arange(len(tour))
        agenda.listed[:] = True
        ring.counts[WAITING] = len(tour)
        self._current = self.costs.length(tour)
        self._keep_if_best()

    def fresh_seed(self) -> int:
        """It follows from the first seed and the kicks so far."""
        return int(self._ring.counts[RANDOM]) % 2**63

    def meets(self, bound: int) -> bool:
        return bound >= self.costs.proof(self.length)

    def run(self, work: float, deadline: Deadline, bound: int) -> None:
        """Search for this much work, or until the bound proves the tour."""
        while work > 0 and not self.meets(bound) and not deadline.expired():
            portion = int(min(work, _WORK_PER_CALL) * _STEPS_PER_WORK) + 1
            gain, kicks = search(self.graph, self._ring, self._agenda, portion)
            self._current -= gain
            self.kicks += kicks
            self._keep_if_best()
            done = int(self._ring.counts[WORK]) / _STEPS_PER_WORK
            deadline.spend(done)
            work -= done

    def _keep_if_best(self) -> None:
        if self._current < self.length:
            self.tour, self.length = self._ring.order.copy(), self._current
