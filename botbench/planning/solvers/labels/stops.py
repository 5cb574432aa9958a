"""A plan as a route: a sequence of stops, each made at most once, and the legs between them.

The stops are the start, the grab, home, and each medkit of each layer. A leg is a path between two
stops that no other beats on both cost and damage. It may pass other stops and take nothing there,
so revisits need no further thought. If there is a plan, some cheapest plan is a route.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from botbench.core.ranges import Flags, Ints, matches
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.contraction import Shortcuts, contract
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.network import Network, NetworkWalk
from botbench.planning.solvers.labels.search import MOST_COST, NONE

MOST_LEGS = 1_500_000
WORK_PER_LEG, WORK_PER_STOP = 0.2, 10


@dataclass(frozen=True, eq=False)
class StopGraph:
    """Stop 0 is the start, the last is home, and the grab lies between the layers' medkits."""

    network: Network
    kits: Ints
    """The network's medkit at each stop, or NONE at the terminals: the start, the grab and home."""
    tails: Ints
    heads: Ints
    costs: Ints
    """The legs are in order of tail, head and cost."""
    damages: Ints
    paths: Ints
    """Each leg's number in `shortcuts`."""
    shortcuts: Shortcuts

    @classmethod
    def of(cls, network: Network, deadline: Deadline) -> Self | None:
        """None if the legs are too many or too dear."""
        size, flag = network.size // 2, network.arcs[network.grab, 0]
        ends = [network.origin, *([] if network.problem.has_flag else [flag]), network.goal]
        keys = np.append(network.kits[:, 0], ends) % size
        edges, most = network.shortcuts.edges, network.problem.max_health
        shortcuts = contract(edges, keys, most, deadline, all_pairs=True)
        origin, target, cost, damage = shortcuts.edges.T
        crowd = np.bincount(np.searchsorted(shortcuts.nodes, keys), minlength=len(shortcuts.nodes))
        is_complete = (origin == target).any()
        if not is_complete or crowd[origin] @ crowd[target] > 4 * MOST_LEGS:
            return None
        if cost.max() > MOST_COST // len(keys):
            return None

        kits, places, parts = [NONE], np.searchsorted(shortcuts.nodes, keys), []
        for layer, (entrance, exit) in enumerate(pairwise(places[-len(ends) :]), 3 - len(ends)):
            own = np.flatnonzero(network.kits[:, 0] // size == layer)
            if layer == 1:
                own = own[_is_worth_a_detour(shortcuts, entrance, exit)[places[own]]]
            tail, head, path = _legs(shortcuts, np.concatenate([[entrance], places[own], [exit]]))
            parts.append([tail + len(kits) - 1, head + len(kits) - 1, path])
            kits += [*own.tolist(), NONE]
        tails, heads, paths = np.hstack(parts)
        deadline.spend(WORK_PER_LEG * len(paths))
        return cls(
            network, np.array(kits), tails, heads, cost[paths], damage[paths], paths, shortcuts
        )

    def __len__(self) -> int:
        return len(self.kits)

    @cached_property
    def heals(self) -> Ints:
        return np.append(self.network.kits[:, 1], 0)[self.kits]

    @cached_property
    def terminals(self) -> Ints:
        return np.flatnonzero(self.kits == NONE)

    @cached_property
    def typical_cost(self) -> float:
        """Of the cheapest leg that comes to a stop from elsewhere. It is positive."""
        costs = np.full(len(self), max(1, self.costs.max(initial=0)))
        np.minimum.at(costs, self.heads[self.costs > 0], self.costs[self.costs > 0])
        return float(np.median(costs[1:]))

    @cached_property
    def dearest_route(self) -> int:
        """No route costs more."""
        costs = np.zeros(len(self), np.int64)
        np.maximum.at(costs, self.heads, self.costs)
        return int(costs.sum())

    @cached_property
    def least_damages(self) -> Ints:
        """On the way from the start to each stop."""
        return _distances(self.tails, self.heads, self.damages, 0, len(self))

    def submit(self, legs: Ints, incumbent: IncumbentWalk, deadline: Deadline) -> None:
        """Make a route, given by its legs, the incumbent if it is cheaper and can be survived."""
        problem = self.network.problem
        if self.costs[legs].sum() >= incumbent.cost:
            return
        health = problem.health
        for damage, heal in zip(self.damages[legs], self.heals[self.heads[legs]], strict=True):
            if damage >= health:
                return
            health = min(health - damage + heal, problem.max_health)
        incumbent.consider(self._walk(legs))
        deadline.spend(300 + WORK_PER_STOP * len(legs))

    def stops_of(self, walk: NetworkWalk) -> Ints:
        """Those that a legal walk makes, in order."""
        stop_of_kit = np.full(len(self.network.kits) + 1, NONE)
        stop_of_kit[self.kits] = np.arange(len(self))
        stops = stop_of_kit[walk.takes[:, 1]]
        return self.in_layers(stops[stops != NONE])

    def in_layers(self, stops: Ints) -> Ints:
        """These medkits' stops, with each terminal in its place."""
        stops = np.append(stops, self.terminals)
        return stops[np.argsort(np.searchsorted(self.terminals, stops), kind="stable")]

    def _walk(self, legs: Ints) -> NetworkWalk:
        network = self.network
        arcs: list[int] = []
        takes, first_arc = [], len(network.shortcuts.edges) * network.problem.has_flag
        for path, stop in zip(self.paths[legs].tolist(), self.heads[legs].tolist(), strict=True):
            arcs += [first_arc + edge for edge in self.shortcuts.path(path)]
            if self.kits[stop] != NONE:
                takes.append([len(arcs), self.kits[stop]])
            elif stop < len(self) - 1:
                arcs.append(network.grab)
                first_arc = len(network.shortcuts.edges)
        nodes = np.append(network.origin, network.arcs[arcs, 1])
        return NetworkWalk(
            nodes, np.array(arcs, np.int64), np.array(takes, np.int64).reshape(-1, 2)
        )


def _legs(shortcuts: Shortcuts, places: Ints) -> tuple[Ints, Ints, Ints]:
    """Tail, head and shortcut of each leg of a layer. Its stops lie at `places`, entrance first."""
    tails, paths = matches(places[:-1], shortcuts.edges[:, 0])
    by_place = 1 + np.argsort(places[1:], kind="stable")
    chosen, heads = matches(shortcuts.edges[paths, 1], places[by_place])
    tails, heads, paths = tails[chosen], by_place[heads], paths[chosen]
    order = np.lexsort((shortcuts.edges[paths, 2], tails * len(places) + heads))
    order = order[tails[order] != heads[order]]
    return tails[order], heads[order], paths[order]


def _is_worth_a_detour(shortcuts: Shortcuts, entrance: int, home: int) -> Flags:
    """For each place, whether it is nearer than home is by a harmless leg, if there is one."""
    origin, target, cost, damage = shortcuts.edges.T
    harmless = cost[(origin == entrance) & (target == home) & (damage == 0)]
    if not len(harmless):
        return np.ones(len(shortcuts.nodes), bool)
    return _distances(origin, target, cost, entrance, len(shortcuts.nodes)) < harmless[0]


def _distances(tails: Ints, heads: Ints, lengths: Ints, source: int, size: int) -> Ints:
    """By Bellman and Ford's method, which needs few rounds since legs are long."""
    distances, before = np.full((2, size), MOST_COST)
    distances[source] = 0
    while (distances < before).any():
        before = distances.copy()
        np.minimum.at(distances, heads, distances[tails] + lengths)
    return distances
