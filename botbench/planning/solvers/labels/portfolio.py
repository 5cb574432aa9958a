"""Share the deadline between the methods, which all improve one incumbent.

The rounds of the label search settle most problems, so they start alone. Where they prove slow,
local search and branch and cut join in, and the method with the best bound gets most of the work.
While there is no plan, the rounds also run with all costs zero. A node then keeps few labels, so
near the edge of solvability they often find a plan, or prove that there is none, sooner.
"""

import math
import time
from contextlib import suppress
from typing import Any

import numpy as np

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels.columns import Columns
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.local_search import RouteSearch
from botbench.planning.solvers.labels.network import Network, Work
from botbench.planning.solvers.labels.rounds import Rounds
from botbench.planning.solvers.labels.stops import StopGraph
from botbench.planning.solvers.tours import OutOfTime

MAIN_LABELS, FEASIBILITY_LABELS = 2_048_000, 512_000
"""Each keeps two searches, and a label takes up to 144 bytes: 740 MB in all.
Only a huge network gets more, since the first guide alone needs a few labels a node."""
PATIENCE, PATIENCE_PER_PAIR = 5_000, 0.25
"""The rounds' work before routes are tried, in all and for each pair of medkits.
Many quick rounds are a sign of progress, so it grows with the root of their number."""
FAR, NEAR = 0.6, 0.85
"""A method is unlikely, or likely, to win if its bound is this share of the best bound or cost."""
MOST_KITS, MOST_COLUMNS = 1024, 80_000
"""For local search, and for branch and cut."""
LEADER, FOLLOWER, FEASIBILITY = 1.0, 0.1, 2.0
"""Shares of the work. The last is a multiple of the main rounds' share."""


def solve(problem: DetourProblem, deadline: Deadline, *, with_labels: bool = True) -> Answer:
    """Without labels, only local search and branch and cut run."""
    began = time.perf_counter()
    portfolio = _Portfolio(Network(problem, deadline), deadline, with_labels)
    encoded, best = time.perf_counter(), portfolio.best
    plan = portfolio.run()
    times = {"encode_seconds": encoded - began, "search_seconds": time.perf_counter() - encoded}
    stats = times | portfolio.counts()
    if best.is_settled and plan is None:
        return Answer("unsolvable", stats=stats)
    if best.is_settled:
        return Answer("optimal", plan, best.cost, stats=stats)
    if deadline.expired():
        status, message = "timeout", ""
    else:
        status, message = "gave_up", "the search outgrew its limit on labels or on cost"
    return Answer(status if plan is None else "feasible", plan, best.bound, message, stats)


def warm_up() -> None:
    """Put a small problem through every method, and separate a point that no LP of it gives."""
    from botbench.planning.solvers.labels.separation import violated_rows, zero_half_rows

    edges = np.array([[0, 1, 1, 1], [1, 0, 1, 1], [0, 2, 1, 4]])
    problem = DetourProblem(
        health=3, max_health=9, start=0, flag=2, home=2, edges=edges, medkits=np.array([[1, 6]])
    )
    for with_labels in True, False:
        solve(problem, Deadline(), with_labels=with_labels)
    if stops := StopGraph.of(Network(problem, Deadline()), Deadline()):
        columns = Columns.of(stops)
        halves = np.full(len(columns), 0.5)
        cuts = violated_rows(columns, halves, columns.ids)
        zero_half_rows(columns, halves, cuts, np.zeros(len(cuts)))


class _Meter(Deadline):
    """Another deadline, with a count of the work spent through this one."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline, self.spent = deadline, 0.0

    def remaining(self) -> float:
        return self._deadline.remaining()

    def expired(self) -> bool:
        return self._deadline.expired()

    def spend(self, work: float) -> None:
        self._deadline.spend(work)
        self.spent += work


class _Portfolio:
    def __init__(self, network: Network, deadline: Deadline, with_labels: bool) -> None:
        self._network, self._deadline, self._meter = network, deadline, _Meter(deadline)
        self.best, self._any = IncumbentWalk(network), IncumbentWalk(network.without_costs())
        self._rounds = Rounds(self.best, max(MAIN_LABELS, 3 * network.size))
        self._feasibility = Rounds(self._any, FEASIBILITY_LABELS)
        self._tree: Any = None
        self._jobs = {"rounds": self._rounds.play()} if with_labels else {}
        if with_labels and network.has_costs:
            self._jobs["feasibility"] = self._decide_feasibility()
        self._clocks = dict.fromkeys(self._jobs, 0.0)
        """Each job's work divided by its share. The one that is furthest behind goes next."""
        self._has_routes = False

    def counts(self) -> dict[str, int]:
        return {
            "expansions": self._rounds.expansions + self._feasibility.expansions,
            "rounds": self._rounds.count + self._feasibility.count,
            "branch_nodes": self._tree.nodes if self._tree else 0,
        }

    def run(self) -> list[Step] | None:
        plan = planned = None
        best, meter = self.best, self._meter
        while not (best.is_settled or meter.expired()):
            if not self._has_routes and self._are_rounds_slow():
                self._start_routes()
            if not (shares := self._shares()):
                break
            name, before = min(shares, key=self._clocks.__getitem__), meter.spent
            if (work := next(self._jobs[name], None)) is None:
                del self._jobs[name]
            meter.spend(work or 0)
            self._clocks[name] += (meter.spent - before) / shares[name]
            if best.walk is not None and best.walk is not planned:
                plan, planned = best.walk.plan(self._network), best.walk
                meter.spend(len(plan))
                if not best.is_settled:
                    self._deadline.offer(plan, best.bound)
        self._jobs.clear()  # They refer to this, so their memory would wait for the collector.
        return plan

    def _are_rounds_slow(self) -> bool:
        patience = PATIENCE + PATIENCE_PER_PAIR * self._network.kits_per_layer**2
        is_over = self._rounds.work > patience * math.sqrt(max(1, self._rounds.count))
        return is_over or "rounds" not in self._jobs

    def _leaders(self) -> set[str]:
        bound, tree, everyone = self._rounds.bound, self._tree, set(self._jobs)
        if "tree" in everyone and tree and tree.bound >= bound:
            return {"tree"} if self.best.walk else {"tree", "local search"}
        if "tree" in everyone and tree and (tree.nodes or 0 < tree.bound < FAR * bound):
            return {"rounds"}
        if self.best.walk and bound > NEAR * self.best.cost:
            return {"rounds"}
        if self.best.walk and bound < FAR * self.best.cost:
            return everyone - {"rounds"}
        return everyone

    def _shares(self) -> dict[str, float]:
        """Of the jobs that may run now."""
        rounds, feasibility, leaders = self._rounds, self._feasibility, self._leaders()
        shares = {name: LEADER if name in leaders else FOLLOWER for name in self._jobs}
        if "feasibility" in shares:
            is_quicker = feasibility.work * rounds.count <= rounds.work * (feasibility.count + 1)
            shares["feasibility"] = FOLLOWER
            if is_quicker:
                shares["feasibility"] = FEASIBILITY * shares.get("rounds", LEADER)
            # Before their first round, the main rounds make a greedy attempt.
            if self.best.walk or ("rounds" in shares and not rounds.count):
                del shares["feasibility"]
        return shares

    def _start(self, name: str, job: Work) -> None:
        self._clocks[name] = min((self._clocks[other] for other in self._shares()), default=0)
        self._jobs[name] = job

    def _decide_feasibility(self) -> Work:
        for work in self._feasibility.play():
            if self._any.walk:
                self.best.consider(self._any.walk)
            elif self._any.is_settled:
                self.best.raise_bound(UNREACHABLE)
            yield work

    def _start_routes(self) -> None:
        self._has_routes = True
        if self._network.kits_per_layer <= MOST_KITS and (
            stops := StopGraph.of(self._network, self._meter)
        ):
            search = RouteSearch(stops, self.best, self._meter)
            self._start("local search", self._search_routes(stops, search))

    def _search_routes(self, stops: StopGraph, search: RouteSearch) -> Work:
        yield from search.first_run()
        if (
            len(stops.costs) <= 2 * MOST_COLUMNS
            and len(columns := Columns.of(stops)) <= MOST_COLUMNS
        ):
            self._start("tree", self._branch_and_cut(columns, search))
        yield from search.restarts()

    def _branch_and_cut(self, columns: Columns, search: RouteSearch) -> Work:
        from botbench.planning.solvers.branch_cut.simplex import SimplexFailed
        from botbench.planning.solvers.labels.branch_cut import RouteTree

        self._tree = RouteTree(columns, search, self.best, self._meter)
        with suppress(OutOfTime, SimplexFailed):
            yield from self._tree.explore()
