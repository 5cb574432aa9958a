"""The best walk so far, trimmed of the stops, medkits and loops that it can do without."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from botbench.core.detour import DetourProblem
from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.network import Network, NetworkWalk


@dataclass
class IncumbentWalk:
    """`walk` is the best legal walk so far, `cost` its cost, and no legal walk beats `bound`."""

    network: Network
    walk: NetworkWalk | None = None
    cost: int = UNREACHABLE
    bound: int = 0

    @property
    def is_settled(self) -> bool:
        return self.bound >= self.cost

    def consider(self, walk: NetworkWalk) -> None:
        """Keep a legal walk if it is the best so far."""
        walk = trimmed(walk, self.network)
        if walk.cost(self.network) < self.cost:
            self.walk, self.cost = walk, walk.cost(self.network)

    def raise_bound(self, bound: int) -> None:
        self.bound = max(self.bound, bound)


MOST_CHOICES = 8
"""The stops are the fewest possible unless more counts than this are worth keeping at once."""


def trimmed(walk: NetworkWalk, network: Network) -> NetworkWalk:
    while True:
        walk = NetworkWalk(walk.nodes, walk.arcs, _needed_takes(walk, network))
        shorter = _without_idle_loops(walk)
        if len(shorter.arcs) == len(walk.arcs):
            return walk
        walk = shorter


def _without_idle_loops(walk: NetworkWalk) -> NetworkWalk:
    """Cut out every return to a node with nothing taken on the way."""
    nodes, stops = walk.nodes.tolist(), set(walk.takes[:, 0].tolist())
    kept: list[int] = []
    since_stop = {nodes[0]: 0}
    for place, target in enumerate(nodes[1:]):
        if place in stops:
            since_stop = {nodes[place]: len(kept)}
        if target in since_stop:
            while len(kept) > since_stop[target]:
                kept.pop()
                since_stop.popitem()
        else:
            kept.append(place)
            since_stop[target] = len(kept)
    takes = np.column_stack([np.searchsorted(kept, walk.takes[:, 0]), walk.takes[:, 1]])
    return NetworkWalk(walk.nodes[[*kept, -1]], walk.arcs[kept], takes)


def _needed_takes(walk: NetworkWalk, network: Network) -> Ints:
    is_move = walk.arcs != network.grab
    damage = np.append(0, np.cumsum(network.arcs[walk.arcs[is_move], 3]))
    places = np.append(0, np.cumsum(is_move))[walk.takes[:, 0]]  # the grab does not end a stop
    heals = network.kits[walk.takes[:, 1], 1]
    stops, stop_of_take = np.unique(places, return_inverse=True)
    stop_heals = np.bincount(stop_of_take, heals).astype(np.int64)
    is_chosen = np.zeros(len(stops), bool)
    is_chosen[_fewest_stops(network.problem, _legs(damage, stops), stop_heals.tolist())] = True
    takes = np.flatnonzero(is_chosen[stop_of_take])
    kept = _without_spares(network.problem, _legs(damage, places[takes]), heals[takes].tolist())
    return walk.takes[takes[kept]]


def _legs(damage: Ints, places: Ints) -> list[int]:
    """The damage before the first place, between each two, and after the last."""
    return np.diff(damage[places], prepend=0, append=damage[-1]).tolist()


def _fewest_stops(problem: DetourProblem, legs: list[int], heals: list[int]) -> list[int]:
    """Keep the best health for each count of stops, with those stops as a linked list."""
    choices: list[tuple[int, int, Any]] = [(0, problem.health - legs[0], None)]
    for stop, (heal, leg) in enumerate(zip(heals, legs[1:], strict=True)):
        options = choices + [
            (count + 1, min(health + heal, problem.max_health), (stop, stops))
            for count, health, stops in choices
        ]
        options.sort(key=lambda option: (option[0], -option[1]))
        choices, best = [], leg
        for count, health, stops in options:
            if health > best:
                choices.append((count, health - leg, stops))
                best = health
        del choices[MOST_CHOICES - 1 : -1]  # the healthiest is sure to survive
    chosen, stops = [], choices[0][2]
    while stops:
        stop, stops = stops
        chosen.append(stop)
    return chosen


def _without_spares(problem: DetourProblem, legs: list[int], heals: list[int]) -> list[int]:
    """Leave each medkit that the later ones can do without."""
    needs, need = [], 1
    for heal, leg in zip(reversed(heals), reversed(legs), strict=False):
        needs.append(need + leg)
        need = max(1, need + leg - heal)
    kept, health = [], problem.health
    for take, need in enumerate(reversed(needs)):
        health -= legs[take]
        if health < need:
            kept.append(take)
            health = min(health + heals[take], problem.max_health)
    return kept
