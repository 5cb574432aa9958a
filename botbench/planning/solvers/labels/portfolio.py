"""Share the deadline between the search for the cheapest plan and the search for any plan.

With costs ignored, a node keeps few labels, so near the edge of solvability a feasibility search
finds a plan, or proves that there is none, long before the main search would.
"""

import time

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels.beam import widen
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.network import Network, Work
from botbench.planning.solvers.labels.rounds import Rounds

MAIN_LABELS, FEASIBILITY_LABELS = 2_048_000, 512_000
"""Each keeps two searches, and a label takes up to 144 bytes: 740 MB in all.
Only a huge network gets more, since the first guide alone needs a few labels a node."""
FEASIBILITY_SHARE = 2
"""The feasibility search's work for each unit of the main search's."""
PATIENCE = 20_000
"""The rounds settle most problems with less work than this, so they start alone."""
FEW_KITS = 20
BEAM_SHARE_IF_FEW, BEAM_SHARE = 4, 1
"""The beams' work for each unit of the rounds'. Only with few medkits are they sure to finish."""


class Searcher:
    def __init__(self, network: Network, most_labels: int) -> None:
        self.incumbent = IncumbentWalk(network)
        self.rounds = Rounds(self.incumbent, most_labels)
        self.work = 0.0
        self.is_over = False
        share = BEAM_SHARE_IF_FEW if network.kits_per_layer <= FEW_KITS else BEAM_SHARE
        self._job = _in_turn(self.rounds.play(), widen(self.incumbent), share)

    def proceed(self) -> float:
        """Do a little more, and say how much. It is over when settled or out of room."""
        work = next(self._job, None)
        self.is_over = work is None or self.incumbent.is_settled
        self.work += work or 0
        return work or 0


def _in_turn(rounds: Work, beams: Work, share: float) -> Work:
    owed = -share * PATIENCE
    for work in rounds:
        yield work
        owed += share * work
        while owed > 0 and (paid := next(beams, None)) is not None:
            yield paid
            owed -= paid
    yield from beams


def solve(problem: DetourProblem, deadline: Deadline) -> Answer:
    began = time.perf_counter()
    network = Network(problem, deadline)
    main = Searcher(network, max(MAIN_LABELS, 3 * network.size))
    feasibility = Searcher(network.without_costs(), FEASIBILITY_LABELS)
    encoded = time.perf_counter()
    plan, best = _share_deadline(main, feasibility, deadline), main.incumbent
    stats = {
        "encode_seconds": encoded - began,
        "search_seconds": time.perf_counter() - encoded,
        "expansions": main.rounds.expansions + feasibility.rounds.expansions,
        "rounds": main.rounds.count + feasibility.rounds.count,
    }
    if plan is None and (best.is_settled or feasibility.incumbent.is_settled):
        return Answer("unsolvable", stats=stats)
    if best.is_settled:
        return Answer("optimal", plan, best.cost, stats=stats)
    if main.is_over:
        status, message = "gave_up", "the search outgrew its limit on labels or on cost"
    else:
        status, message = "timeout", ""
    return Answer(status if plan is None else "feasible", plan, best.bound, message, stats)


def warm_up(problem: DetourProblem) -> None:
    solve(problem, Deadline())
    for _ in widen(IncumbentWalk(Network(problem, Deadline()))):
        pass


def _share_deadline(main: Searcher, feasibility: Searcher, deadline: Deadline) -> list[Step] | None:
    plan = planned = None
    best = main.incumbent
    while not deadline.expired() and (searcher := _whose_turn(main, feasibility)):
        deadline.spend(searcher.proceed())
        if searcher is feasibility and feasibility.incumbent.walk is not None:
            best.consider(feasibility.incumbent.walk)
        if best.walk is not None and best.walk is not planned:
            plan, planned = best.walk.plan(best.network), best.walk
            deadline.spend(len(plan))
            if not best.is_settled:
                deadline.offer(plan, best.bound)
    return plan


def _whose_turn(main: Searcher, feasibility: Searcher) -> Searcher | None:
    if main.incumbent.is_settled or (
        feasibility.incumbent.is_settled and feasibility.incumbent.walk is None
    ):
        return None
    # Before its first round, the main search makes a greedy attempt that settles easy problems.
    feasibility_is_behind = (
        main.rounds.count > 0 and feasibility.work < FEASIBILITY_SHARE * main.work
    )
    is_wanted = main.incumbent.walk is None and main.incumbent.network.has_costs
    if is_wanted and not feasibility.is_over and (feasibility_is_behind or main.is_over):
        return feasibility
    return None if main.is_over else main
