"""The ways between any two places where a plan may stop, past other medkits too."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel
from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.contraction import Shortcuts, contract
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.network import Network, NetworkWalk
from botbench.planning.solvers.labels.search import MOST_COST

MOST_LEG_COST = MOST_COST // 128
"""A walk has at most 128 legs."""


@dataclass(frozen=True, eq=False)
class Legs:
    """Those of one layer. Its stops are its medkits, then its exit, then its entrance."""

    kits: Ints
    nodes: Ints
    """Of each stop, in the network."""
    heals: Ints
    first: Ints
    """Where the rows into each stop from each stop begin, with one more column for their end."""
    rows: Ints
    """Cost, damage, the stop reached, the stop left and the number in `shortcuts`."""
    shortcuts: Shortcuts
    arcs: Ints
    """The network's numbers for the layer's arcs."""

    @classmethod
    def between(cls, network: Network, entrance: int, exit: int, deadline: Deadline) -> Self | None:
        """None if there are too many to list."""
        size = network.size // 2
        layer = entrance // size
        kits = np.flatnonzero(network.kits[:, 0] // size == layer)
        nodes = np.append(network.kits[kits, 0], [exit, entrance])
        arcs = np.flatnonzero((network.arcs[:, :2] // size == layer).all(axis=1))
        # Contraction ends a path at a key node, so each stop gets one of its own, off the road.
        stops = network.size + np.arange(len(nodes))
        spurs = np.column_stack([stops, nodes, np.zeros((len(nodes), 2), np.int64)])
        edges = np.vstack([network.arcs[arcs], spurs, spurs[:, [1, 0, 2, 3]]])
        shortcuts = contract(edges, stops, network.problem.max_health, deadline)
        if len(shortcuts.nodes) > len(stops) or (shortcuts.edges[:, 2] > MOST_LEG_COST).any():
            return None
        origin, target, cost, damage = shortcuts.edges.T
        pairs, count = target * len(stops) + origin, len(stops)
        order = np.lexsort((damage, pairs))
        first = np.searchsorted(pairs[order], np.arange(count)[:, None] * count + range(count + 1))
        rows = np.column_stack([cost[order], damage[order], target[order], origin[order], order])
        heals = np.append(network.kits[kits, 1], [0, 0])
        return cls(kits, nodes, heals, first, rows, shortcuts, arcs)

    @property
    def dearest_walk(self) -> int:
        """No walk across the layer need cost more."""
        return len(self.nodes) * int(self.rows[:, 0].max(initial=0))

    def path(self, leg: int) -> list[int]:
        """The network's arcs, without the spur at each end."""
        return [self.arcs.item(edge) for edge in self.shortcuts.path(self.rows.item(leg, 4))[1:-1]]


def layers_of(network: Network, deadline: Deadline) -> list[Legs] | None:
    """The legs of each layer that a walk must cross, or None if there are too many."""
    flag, grabbed = network.arcs[network.grab, :2].tolist()
    ends = [(network.origin, flag), (grabbed, network.goal)]
    if network.problem.has_flag:
        ends = [(network.origin, network.goal)]
    layers = [legs for pair in ends if (legs := Legs.between(network, *pair, deadline))]
    return layers if len(layers) == len(ends) else None


def walk_along(network: Network, layers: list[Legs], line: list[int]) -> NetworkWalk:
    """The walk that these legs make, each numbered within its own layer."""
    arcs: list[int] = []
    takes, layer = [], 0
    for leg in line:
        legs = layers[layer]
        arcs += legs.path(leg)
        if (stop := legs.rows[leg, 2]) < len(legs.kits):
            takes.append([len(arcs), legs.kits[stop]])
        elif (layer := layer + 1) < len(layers):
            arcs.append(network.grab)
    nodes = np.append(network.origin, network.arcs[arcs, 1])
    return NetworkWalk(nodes, np.array(arcs, np.int64), np.array(takes, np.int64).reshape(-1, 2))


Visits = NDArray[np.void]
VISIT = np.dtype(
    [
        ("used", "i8"),  # a bit for each medkit of the layer
        ("cost", "i8"),
        ("total", "i8"),  # with the estimate of the rest
        *((name, "i4") for name in ("health", "stop", "parent", "leg")),
    ]
)
TICKS_PER_SLICE = 1_000_000


@kernel
def visit(
    labels: Visits,
    place: int,
    stop: int,
    bit: int,
    heal: int,
    first_leg: Ints,
    legs: Ints,
    estimates: Ints,
    limit: int,
    cheapest: Visits,
    found: Visits,
) -> tuple[int, int, int]:
    """Lead labels from `place` on to the stop. Returns the next place, the count found and ticks.

    The exit has no `bit`, since the sets end there. `cheapest` is a blank slot for each health.
    """
    count = ticks = 0
    most = len(cheapest) - 1
    while place < len(labels) and count + most <= len(found) and ticks < TICKS_PER_SLICE:
        used, lowest, highest = labels[place]["used"], most, 0
        while place < len(labels) and (labels[place]["used"] == used or not bit):
            label = labels[place]
            place += 1
            ticks += 1
            if used & bit:
                continue
            for leg in range(first_leg[label["stop"]], first_leg[label["stop"] + 1]):
                cost, health = label["cost"] + legs[leg, 0], label["health"] - legs[leg, 1]
                ticks += 2
                if health <= 0 or estimates[health] >= limit - cost:
                    continue
                healed = min(health + heal, most)
                slot = cheapest[healed]
                if cost < slot["cost"]:
                    slot["cost"], slot["total"] = cost, cost + estimates[health]
                    slot["parent"], slot["leg"] = place - 1, leg
                    lowest, highest = min(lowest, healed), max(highest, healed)
        least = UNREACHABLE
        for health in range(highest, lowest - 1, -1):
            slot = cheapest[health]
            ticks += 1
            if slot["cost"] < least:
                least = slot["cost"]
                slot["used"], slot["health"], slot["stop"] = used | bit if bit else 0, health, stop
                found[count] = slot
                count += 1
            slot["cost"] = UNREACHABLE
    return place, count, ticks
