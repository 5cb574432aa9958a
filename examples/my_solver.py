"""Two solvers to copy: botbench compare --solver examples/my_solver.py:BestFirst"""

import heapq
from collections import defaultdict
from itertools import count

from botbench import Answer


class Nearest:
    kinds = frozenset({"tour"})

    def solve(self, problem, deadline, seed):
        tour, left = [0], set(range(1, len(problem.distances)))
        while left:
            tour.append(min(left, key=problem.distances[tour[-1]].item))
            left.remove(tour[-1])
        if any(problem.distances[tour, tour[1:] + tour[:1]] == float("inf")):
            return Answer("gave_up", message="the tour met a missing path")
        return Answer("feasible", plan=tour)


class BestFirst:
    """Searches states of (node, health, has the flag, medkits taken), the cheapest first.

    With `greed` above 0 it favours states that have the flag, and proves nothing.
    """

    kinds = frozenset({"detour"})
    version = "1"

    def __init__(self, greed=0):
        self.greed = greed
        self.proves_optimality = greed == 0

    def solve(self, problem, deadline, seed):
        successors = successor_function(problem)
        start = (problem.start, problem.health, problem.has_flag, frozenset(problem.taken))
        tickets = count()
        queue, seen = [(0, next(tickets), 0, start, None)], set()
        while queue:
            if deadline.expired():
                return Answer("timeout")
            _, _, cost, state, trail = heapq.heappop(queue)
            node, _, has_flag, _ = state
            if has_flag and node == problem.home:
                status = "optimal" if self.proves_optimality else "feasible"
                return Answer(status, unwind(trail), stats={"expansions": len(seen)})
            if state not in seen:
                seen.add(state)
                for step, price, after in successors(*state):
                    rank = cost + price - self.greed * after[2]
                    heapq.heappush(queue, (rank, next(tickets), cost + price, after, (step, trail)))
        return Answer("unsolvable")


def successor_function(problem):
    exits, medkits = defaultdict(list), defaultdict(list)
    for edge, (here, there, cost, damage) in enumerate(problem.edges.tolist()):
        exits[here].append((edge, there, cost, damage))
    for medkit, (node, heal) in enumerate(problem.medkits.tolist()):
        medkits[node].append((medkit, heal))

    def successors(node, health, has_flag, taken):
        if node == problem.flag and not has_flag:
            yield ["grab"], 0, (node, health, True, frozenset())
        for medkit, heal in medkits[node]:
            if medkit not in taken:
                healed = min(health + heal, problem.max_health)
                yield ["take", medkit], 0, (node, healed, has_flag, taken | {medkit})
        for edge, there, cost, damage in exits[node]:
            if damage < health:
                yield ["move", edge], cost, (there, health - damage, has_flag, taken)

    return successors


def unwind(trail):
    plan = []
    while trail:
        step, trail = trail
        plan.append(step)
    return plan[::-1]
