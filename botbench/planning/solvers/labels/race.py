"""Share the deadline between the search for the cheapest plan and the search for any plan.

With costs ignored, a node keeps few labels, so near the edge of solvability this scout finds a
plan, or proves that there is none, long before the main search would.
"""

import time
from contextlib import closing

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.rounds import Rounds

MAIN_LABELS, SCOUT_LABELS = 2_048_000, 512_000
"""Each keeps two searches, and a label takes up to 144 bytes: 740 MB in all.
Only a huge network gets more, since the first guide alone needs a few labels a node."""
SCOUT_SHARE = 2
"""The scout's work for each unit of the main search's."""


def solve(problem: DetourProblem, deadline: Deadline) -> Answer:
    began = time.perf_counter()
    network = Network(problem, deadline)
    main = Rounds(network, max(MAIN_LABELS, 3 * network.size))
    scout = Rounds(network.without_costs(), SCOUT_LABELS)
    encoded = time.perf_counter()
    with closing(main), closing(scout):
        plan = _race(main, scout, deadline)
    stats = {
        "encode_seconds": encoded - began,
        "search_seconds": time.perf_counter() - encoded,
        "expansions": main.expansions + scout.expansions,
        "rounds": main.count + scout.count,
    }
    if plan is None and (main.is_settled or scout.is_settled):
        return Answer("unsolvable", stats=stats)
    if main.is_settled:
        return Answer("optimal", plan, main.cost, stats=stats)
    if main.is_over:
        status, message = "gave_up", "the search outgrew its limit on labels or on cost"
    else:
        status, message = "timeout", ""
    return Answer(status if plan is None else "feasible", plan, main.bound, message, stats)


def _race(main: Rounds, scout: Rounds, deadline: Deadline) -> list[Step] | None:
    plan = planned = None
    while not deadline.expired() and (runner := _whose_turn(main, scout)):
        deadline.spend(runner.proceed())
        if runner is scout and scout.walk is not None:
            main.consider(scout.walk)
        if main.walk is not None and main.walk is not planned:
            plan, planned = main.walk.plan(main.network), main.walk
            deadline.spend(len(plan))
            if not main.is_settled:
                deadline.offer(plan, main.bound)
    return plan


def _whose_turn(main: Rounds, scout: Rounds) -> Rounds | None:
    if main.is_settled or (scout.is_settled and scout.walk is None):
        return None
    # Before its first round, the main search makes a greedy attempt that settles easy problems.
    scout_is_behind = main.count > 0 and scout.work < SCOUT_SHARE * main.work
    if main.walk is None and not scout.is_over and (scout_is_behind or main.is_over):
        return scout
    return None if main.is_over else main
