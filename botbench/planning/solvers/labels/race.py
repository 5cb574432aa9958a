"""Share the deadline between the search for the cheapest plan and the search for any plan.

With costs ignored, a node keeps few labels, so near the edge of solvability this scout finds a
plan, or proves that there is none, long before the main search would.
"""

import time

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.runner import Runner
from botbench.planning.solvers.labels.standing import Standing
from botbench.planning.solvers.labels.widening import widen

MAIN_LABELS, SCOUT_LABELS = 2_048_000, 512_000
"""Each keeps two searches, and a label takes up to 144 bytes: 740 MB in all.
Only a huge network gets more, since the first guide alone needs a few labels a node."""
SCOUT_SHARE = 2
"""The scout's work for each unit of the main search's."""


def solve(problem: DetourProblem, deadline: Deadline) -> Answer:
    began = time.perf_counter()
    network = Network(problem, deadline)
    main = Runner(network, max(MAIN_LABELS, 3 * network.size))
    scout = Runner(network.without_costs(), SCOUT_LABELS)
    encoded = time.perf_counter()
    plan, best = _race(main, scout, deadline), main.standing
    stats = {
        "encode_seconds": encoded - began,
        "search_seconds": time.perf_counter() - encoded,
        "expansions": main.rounds.expansions + scout.rounds.expansions,
        "rounds": main.rounds.count + scout.rounds.count,
    }
    if plan is None and (best.is_settled or scout.standing.is_settled):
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
    for _ in widen(Standing(Network(problem, Deadline()))):
        pass


def _race(main: Runner, scout: Runner, deadline: Deadline) -> list[Step] | None:
    plan = planned = None
    best = main.standing
    while not deadline.expired() and (runner := _whose_turn(main, scout)):
        deadline.spend(runner.proceed())
        if runner is scout and scout.standing.walk is not None:
            best.consider(scout.standing.walk)
        if best.walk is not None and best.walk is not planned:
            plan, planned = best.walk.plan(best.network), best.walk
            deadline.spend(len(plan))
            if not best.is_settled:
                deadline.offer(plan, best.bound)
    return plan


def _whose_turn(main: Runner, scout: Runner) -> Runner | None:
    if main.standing.is_settled or (scout.standing.is_settled and scout.standing.walk is None):
        return None
    # Before its first round, the main search makes a greedy attempt that settles easy problems.
    scout_is_behind = main.rounds.count > 0 and scout.work < SCOUT_SHARE * main.work
    is_wanted = main.standing.walk is None and main.standing.network.has_costs
    if is_wanted and not scout.is_over and (scout_is_behind or main.is_over):
        return scout
    return None if main.is_over else main
