"""Solve ever tighter relaxations until the cheapest walk uses no medkit twice."""

import math
import time

import numpy as np

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels.expansion import EXHAUSTED, FOUND, FULL
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.memory import blank_memory, learn
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.search import OutOfTime, Search
from botbench.planning.solvers.labels.walk import Walk

LOG = False


class OutOfRoom(Exception):
    pass


def solve(problem: DetourProblem, deadline: Deadline) -> Answer:
    began = time.perf_counter()
    rounds = Rounds(Network(problem, deadline), deadline)
    encoded = time.perf_counter()
    message = ""
    try:
        rounds.settle()
        status = "unsolvable" if rounds.plan is None else "optimal"
    except OutOfTime:
        status = "timeout" if rounds.plan is None else "feasible"
    except OutOfRoom:
        status = "gave_up" if rounds.plan is None else "feasible"
        message = "the search outgrew the room set aside for it"
    stats = {
        "encode_seconds": encoded - began,
        "search_seconds": time.perf_counter() - encoded,
        "expansions": rounds.expansions,
        "rounds": rounds.count,
    }
    bound = None if status == "unsolvable" else rounds.bound
    return Answer(status, rounds.plan, bound, message, stats)


class Rounds:
    def __init__(self, network: Network, deadline: Deadline) -> None:
        self.network, self.deadline = network, deadline
        self.ahead, self.behind = network.graph(forward=True), network.graph(forward=False)
        self.search, self.guide = Search(self.ahead, deadline), Search(self.ahead, deadline)
        self.memory = blank_memory(network)
        self.plan: list[Step] | None = None
        self.cost, self.bound, self.count = UNREACHABLE, 0, 0

    @property
    def expansions(self) -> int:
        return int(self.search.state["expansions"] + self.guide.state["expansions"])

    def settle(self) -> None:
        self._measure_distances()
        self._look_for_plan(5 * len(self.network.arcs), greedy=True)
        stale, allowance, total = 0.0, 0.0, 0.0
        while self.bound < self.cost:
            self._tighten()
            stale += self.search.work + 300
            total += self.search.work + 300
            if self.bound < self.cost and stale >= allowance:
                if self._finish(self.search.work + 4 * total):
                    self.search, self.guide = self.guide, self.search
                    self.ahead, self.behind = self.behind, self.ahead
                    stale, allowance = 0, self.guide.work
                else:
                    stale, allowance = 0, self.search.work
                if LOG:
                    print("  guide", allowance, self.guide.state["labels"])
                self._look_for_plan(allowance)

    def _measure_distances(self) -> None:
        arcs = self.behind.arcs * np.array([1, 1, 0, 1])
        self.guide.start(self.behind._replace(arcs=arcs, goal=-1), self.memory, None, UNREACHABLE)
        if self.guide.run() == FULL:
            raise OutOfRoom

    def _look_for_plan(self, most_work: float, greedy: bool = False) -> None:
        fronts = self.guide.tree.fronts
        self.search.start(self.ahead, self.memory, fronts, self.cost, strict=True, greedy=greedy)
        if self.search.run(most_work) == FOUND:
            self._adopt(self.search.walk())
        if LOG:
            print("  strict", self.search.work, self.cost)

    def _tighten(self) -> None:
        self.count += 1
        self.search.start(self.ahead, self.memory, self.guide.tree.fronts, self.cost)
        outcome = self.search.run()
        if outcome == FULL or self.search.state["full"]:
            raise OutOfRoom
        if outcome == EXHAUSTED:
            self.bound = self.cost
            return
        walk = self.search.walk()
        self.bound = walk.cost
        loops = walk.loops()
        if LOG:
            print(
                self.count,
                walk.cost,
                len(loops),
                int(self.search.work),
                self.search.state["labels"],
                len(self.memory.sites),
                np.diff(self.memory.first_site).max(),
            )
        if len(loops):
            self.memory = learn(self.memory, walk, loops)
        else:
            self._adopt(walk)

    def _finish(self, most_work: float) -> bool:
        while (outcome := self.search.run(most_work)) == FOUND:
            pass
        return outcome == EXHAUSTED

    def _adopt(self, walk: Walk) -> None:
        self.plan, self.cost = walk.plan(self.network), walk.cost
        if self.bound < self.cost:
            self.deadline.offer(self.plan, self.bound)
