"""Solve ever tighter relaxations until the cheapest walk uses no medkit twice."""

from collections.abc import Iterator

import numpy as np

from botbench.planning.solvers.labels.expansion import EXHAUSTED, FOUND, FULL
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.memory import blank_memory, learn, learn_everything
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.search import Search
from botbench.planning.solvers.labels.thrift import trimmed
from botbench.planning.solvers.labels.tree import NONE
from botbench.planning.solvers.labels.walk import Walk

Work = Iterator[float]
"""A job that pauses now and then to say how much work it has done since the last pause."""

# What happens outside the kernels costs this much a round, an arc, a node and a step of a walk.
ROUND_WORK, ARC_WORK, NODE_WORK, TRACE_WORK, TRIM_WORK = 300, 0.15, 0.03, 0.3, 2
GREEDY_WORK_PER_ARC = 0.3
PATIENCE, SUBSET_PAIRS_PER_WORK = 20_000, 10_000


class Rounds:
    """`walk` is the best legal walk so far, `cost` its cost, and no legal walk beats `bound`."""

    def __init__(self, network: Network, most_labels: int) -> None:
        self.network = network
        self.walk: Walk | None = None
        self.cost, self.bound = UNREACHABLE, 0
        self.count, self.work = 0, 0.0
        self.is_over = False
        self._search, self._guide = Search(network, most_labels), Search(network, most_labels)
        self._job = self._play()

    @property
    def is_settled(self) -> bool:
        return self.bound >= self.cost

    @property
    def expansions(self) -> int:
        return self._search.expansions + self._guide.expansions

    def proceed(self) -> float:
        """Do a little more, and say how much. It is over when settled or out of room."""
        work = next(self._job, None)
        self.is_over = work is None or self.is_settled
        self.work += work or 0
        return work or 0

    def close(self) -> None:
        """The paused job refers back to us, which would keep the searches' arrays alive."""
        del self._job

    def consider(self, walk: Walk) -> None:
        """Keep a legal walk if it is the best so far."""
        walk = trimmed(walk, self.network)
        if walk.cost(self.network) < self.cost:
            self.walk, self.cost = walk, walk.cost(self.network)

    def _play(self) -> Work:
        """Ends only when out of room. Nobody resumes it once it is settled."""
        self._memory = blank_memory(self.network)
        self._ahead, self._behind = self.network.graph(True), self.network.graph(False)
        yield ROUND_WORK + ARC_WORK * len(self.network.arcs)
        yield from self._measure_distances()
        if self._guide.outcome == FULL:
            return
        allowance = ROUND_WORK + GREEDY_WORK_PER_ARC * len(self.network.arcs)
        yield from self._look_for_legal_walk(allowance, greedy=True)
        next_guide_at = 0.0
        while True:
            yield from self._solve_relaxation()
            if self._search.outcome == FULL:
                return
            # A fresh guide makes rounds cheap, so the two get about the same share of the work.
            if self.work >= next_guide_at:
                yield from self._renew_guide()
                allowance = max(self._search.work, self._guide.work)
                yield from self._look_for_legal_walk(allowance)
                next_guide_at = self.work + allowance

    def _measure_distances(self) -> Work:
        """Make the first guide, which ignores damage."""
        harmless = self._behind.arcs * np.array([1, 1, 0, 1])
        graph = self._behind._replace(arcs=harmless, goal=NONE)
        self._guide.start(graph, self._memory, None, UNREACHABLE)
        yield from self._guide.run()
        if self._guide.outcome == EXHAUSTED:
            self.bound = self._guide.least_cost(self._ahead.origin)
        yield 0  # that may have settled it

    def _look_for_legal_walk(self, most_work: float, greedy: bool = False) -> Work:
        search = self._search
        search.start(self._ahead, self._memory, self._guide, self.cost, strict=True, greedy=greedy)
        yield from search.run(most_work)
        if search.outcome == FOUND:
            walk = search.walk()
            self.consider(walk)
            yield ROUND_WORK + TRIM_WORK * len(walk.nodes)

    def _solve_relaxation(self) -> Work:
        """Raise the bound, and either find the cheapest legal walk or learn from an illegal one."""
        self.count += 1
        search = self._search
        search.start(self._ahead, self._memory, self._guide, self.cost)
        for work in search.run():
            self.bound = max(self.bound, search.bound())
            yield work
        if search.outcome == FOUND:
            walk = search.walk()
            if len(walk.loops):
                self._learn(walk)
            else:
                self.consider(walk)
            size = self.network.size + len(self._memory.sites)
            yield ROUND_WORK + NODE_WORK * size + TRACE_WORK * len(walk.nodes)

    def _learn(self, walk: Walk) -> None:
        """With few medkits, trying all their subsets can be cheaper than yet more rounds."""
        subsets = 2 ** min(len(self.network.problem.medkits), 64)
        if self.work > PATIENCE + self.network.size * subsets**2 / SUBSET_PAIRS_PER_WORK:
            self._memory = learn_everything(self._memory, self.network)
        else:
            self._memory = learn(self._memory, walk)

    def _renew_guide(self) -> Work:
        """Run the last search to its end, and turn round to search against its fronts."""
        most_work = self._search.work + 3 * self.work
        while self._search.outcome == FOUND:
            yield from self._search.run(most_work)
        if self._search.outcome == EXHAUSTED:
            self._search, self._guide = self._guide, self._search
            self._ahead, self._behind = self._behind, self._ahead
