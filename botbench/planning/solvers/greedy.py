"""A baseline for detours: Dijkstra's search over place and health, taking every medkit it meets."""

import heapq
from collections import defaultdict
from typing import ClassVar

from botbench.core.detour import DetourProblem, Step
from botbench.planning.protocol import Answer, Deadline, Scope

_WORK_PER_ARRIVAL = 3


class Greedy:
    """It goes on from a place only if it is healthier there than on every cheaper arrival.

    That ignores which medkits each arrival has used up, so the search proves nothing and may miss
    every plan. A family that it solves needs no real planning.
    """

    kinds: ClassVar = {"detour"}
    scope = Scope.SPECIALISED
    version = "1"
    honours_work = True

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        edges_from, medkits_at = defaultdict(list), defaultdict(list)
        for edge, (origin, *way) in enumerate(problem.edges.tolist()):
            edges_from[origin].append((edge, *way))
        for medkit, (node, heal) in enumerate(problem.medkits.tolist()):
            medkits_at[node].append((medkit, heal))
        stock = {node: sum(heal for _, heal in pile) for node, pile in medkits_at.items()}
        taken = sum(1 << medkit for medkit in problem.taken)
        queue = [(0, -problem.health, -1, -1, problem.start, problem.has_flag, taken)]
        steps: list[tuple[int, Step]] = []
        healthiest: dict[tuple[int, bool], int] = defaultdict(int)
        while queue and not deadline.expired():
            deadline.spend(_WORK_PER_ARRIVAL)
            cost, minus_health, last, edge, node, has_flag, taken = heapq.heappop(queue)
            done: list[Step] = [["move", edge]] if edge >= 0 else []
            health, taken = _take_all(problem, medkits_at[node], -minus_health, taken, done)
            if node == problem.flag and not has_flag:
                has_flag = True
                done.append(["grab"])
                health, taken = _take_all(problem, medkits_at[node], health, 0, done)
            if health <= healthiest[node, has_flag]:
                continue
            healthiest[node, has_flag] = health
            for step in done:
                steps.append((last, step))
                last = len(steps) - 1
            if has_flag and node == problem.home:
                return Answer("feasible", _plan(steps, last))
            for edge, target, length, damage in edges_from[node]:
                left = health - damage
                if left > 0 and left + stock.get(target, 0) > healthiest[target, has_flag]:
                    heapq.heappush(
                        queue, (cost + length, -left, last, edge, target, has_flag, taken)
                    )
        return Answer("timeout" if queue else "gave_up")


def _take_all(
    problem: DetourProblem, pile: list[tuple[int, int]], health: int, taken: int, done: list[Step]
) -> tuple[int, int]:
    """The health and the medkits taken afterwards, as bits. A bot in full health takes none."""
    for medkit, heal in pile:
        if health < problem.max_health and not taken >> medkit & 1:
            health, taken = min(health + heal, problem.max_health), taken | 1 << medkit
            done.append(["take", medkit])
    return health, taken


def _plan(steps: list[tuple[int, Step]], last: int) -> list[Step]:
    """Each step is stored with the index of the one before it."""
    plan = []
    while last >= 0:
        last, step = steps[last]
        plan.append(step)
    return plan[::-1]
