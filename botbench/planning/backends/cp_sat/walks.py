"""The walks between stops that a cheapest plan may need."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from botbench.core.detour import DetourProblem
from botbench.pddl.parts import useful_edges


class Walk(NamedTuple):
    cost: int
    damage: int
    end: int
    edges: tuple[int, ...]


class Walks:
    def __init__(self, problem: DetourProblem) -> None:
        self._max_health = problem.max_health
        self._edges_from = defaultdict(list)
        for edge in useful_edges(problem):
            self._edges_from[edge.origin].append(edge)

    def starting_at(self, origin: int) -> Iterator[Walk]:
        """Every survivable walk that no other to the same end beats on both cost and damage."""
        least_damage: dict[int, float] = defaultdict(lambda: math.inf)
        queue = [Walk(0, 0, origin, ())]
        while queue:
            walk = heapq.heappop(queue)
            if walk.damage >= least_damage[walk.end]:
                continue
            least_damage[walk.end] = walk.damage
            yield walk
            for number, _, target, cost, damage in self._edges_from[walk.end]:
                total = walk.damage + damage
                if total < min(self._max_health, least_damage[target]):
                    heapq.heappush(
                        queue, Walk(walk.cost + cost, total, target, (*walk.edges, number))
                    )
