"""A search over the sets of medkits taken, one more at each level, for problems that have few.

A level keeps only its most promising labels, so a narrow beam finds a good plan early. No walk that
it drops can beat `bound`, so a beam that is wide enough proves the optimum.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel
from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.contraction import Shortcuts, contract
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.network import Network, NetworkWalk, Work
from botbench.planning.solvers.labels.search import MOST_COST, NONE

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


MOST_WORTH = 2**30 - 1
"""Worths are rounded down to 32 bits, which keeps tables small and bounds true."""
GRAIN = 256


class Prices(ABC):
    """Lagrangian bounds for one layer: a walk's worth is its cost plus the price of its health."""

    markups: ClassVar[tuple[int, ...]]
    """The prices to try, as rising multiples of what health costs at the nearest medkit."""
    at_entrance: Ints

    def __init__(self, legs: Legs, unit: int, prices: Ints) -> None:
        """A cost of `unit` is worth `GRAIN`."""
        self._legs, self._unit, self._prices = legs, unit, prices

    @abstractmethod
    def fill(self, beyond: Ints) -> Work:
        """Get ready, given what a walk is worth from the layer's exit on."""

    @abstractmethod
    def _worths(self, labels: Visits) -> NDArray[np.integer]: ...

    def least_costs(self, labels: Visits) -> Ints:
        """Of the rest of each label's walk."""
        spare = labels["health"][:, None] - 1
        units: Ints = (self._worths(labels) - spare * self._prices).max(axis=1) // GRAIN
        return units.clip(0, MOST_COST // self._unit) * self._unit

    def _weights(self, beyond: Ints) -> Ints:
        """The worth of the best leg, by the stop reached, the price and the stop left."""
        legs, prices = self._legs, self._prices
        cost, damage, target, origin = legs.rows.T[:4, :, None]
        worths = np.minimum(cost // self._unit, MOST_WORTH) * GRAIN + damage * prices
        weights = np.full((len(legs.nodes), len(prices), len(legs.nodes)), MOST_WORTH)
        np.minimum.at(weights, (target, np.arange(len(prices)), origin), worths)
        weights[len(legs.kits)] += beyond[:, None]
        return np.minimum(weights, MOST_WORTH)

    def _gains(self) -> Ints:
        return self._legs.heals[: len(self._legs.kits), None] * self._prices


def price_layers(
    layers: list[Legs], kind: type[Prices]
) -> Generator[float, None, dict[Legs, Prices]]:
    """Fill the layers from home backwards. Yields each slice's work."""
    hop = int(np.median(np.concatenate([_cheapest_hops(legs) for legs in layers])))
    heals = np.concatenate([legs.heals for legs in layers])
    heal, unit = int(heals.sum() // max(1, np.count_nonzero(heals))) or 1, hop // GRAIN or 1
    # Without costs, one price is as good as another.
    prices = np.unique(
        np.array(kind.markups) * GRAIN * (hop // unit) // heal if hop else [0, GRAIN]
    )
    tables = {legs: kind(legs, unit, prices) for legs in layers}
    beyond = np.zeros(len(prices), np.int64)
    for table in reversed(tables.values()):
        yield from table.fill(beyond)
        beyond = table.at_entrance
    return tables


def _cheapest_hops(legs: Legs) -> Ints:
    """The least that it costs to come to each stop from elsewhere."""
    cost, _, target, _ = legs.rows[legs.rows[:, 0] > 0].T[:4]
    hops = np.full(len(legs.nodes), cost.max(initial=0))
    np.minimum.at(hops, target, cost)
    return hops


BITS_OF_BYTE = np.arange(256)[:, None] >> np.arange(8) & 1
WORK_PER_STOP = 60


class AssignmentPrices(Prices):
    markups = (0, 1, 2, 3, 5, 8, 13, 25, 60, 200)

    def fill(self, beyond: Ints) -> Work:
        weights, gains = self._weights(beyond), self._gains()
        kits = len(gains)
        weights[:kits] -= gains[:, :, None]
        weights[range(kits), :, range(kits)] = 0
        # Nothing leaves the exit or comes to the entrance, so the two share the last place.
        matrices = np.delete(weights[:-1], kits, axis=2).transpose(1, 2, 0)
        duals = []
        for matrix in matrices:
            duals.append(_duals(matrix))
            yield WORK_PER_STOP * len(matrix)
        leaving, coming = np.transpose(duals, (1, 2, 0))
        own = (leaving + coming)[:kits]
        self._with_all_left = leaving + coming[kits] + own.sum(axis=0)
        eights = np.split(own, range(8, kits, 8))
        self._used_by_byte = [BITS_OF_BYTE[:, : len(eight)] @ eight for eight in eights]
        # No walk needs less than no health, so a higher price never lowers its worth.
        self.at_entrance = np.maximum.accumulate(self._with_all_left[kits].clip(0, MOST_WORTH))

    def _worths(self, labels: Visits) -> Ints:
        worths = self._with_all_left.take(labels["stop"], axis=0)
        for byte, table in enumerate(self._used_by_byte):
            worths -= table.take(labels["used"] >> 8 * byte & 255, axis=0)
        return worths


def _duals(matrix: Ints) -> tuple[Ints, Ints]:
    """Values for rows and columns, no entry being less than its two, by the Hungarian method."""
    values, owners = np.zeros(len(matrix), np.int64), np.full(len(matrix), -1)
    for row in range(len(matrix)):
        distances, before = matrix[row] - values, np.full(len(matrix), -1)
        is_seen = np.zeros(len(matrix), bool)
        while owners[column := np.where(is_seen, UNREACHABLE, distances).argmin()] >= 0:
            is_seen[column] = True
            reduced = matrix[owners[column]] - values
            onwards = reduced + (distances[column] - reduced[column])
            before[onwards < distances] = column
            distances = np.minimum(distances, onwards)
        values[is_seen] += distances[is_seen] - distances[column]
        while before[column] >= 0:
            owners[column], column = owners[before[column]], before[column]
        owners[column] = row
    return (matrix - values).min(axis=1), values


Worths = NDArray[np.int32]
SETS_PER_SLICE, SUMS_PER_WORK = 4096, 1500


class TablePrices(Prices):
    markups = (1, 2, 4, 8, 20, 60)

    def fill(self, beyond: Ints) -> Work:
        weights, gains = self._weights(beyond).astype(np.int32), self._gains()
        self._table = np.empty((1 << len(gains), *weights.shape[1:]), np.int32)
        for end in range(len(self._table), 0, -SETS_PER_SLICE):
            start = max(0, end - SETS_PER_SLICE)
            self._table[start:end] = weights[len(gains)]
            _improve(self._table, start, end, weights, gains)
            yield self._table[start:end].size * (2 + len(gains) / 2) / SUMS_PER_WORK
        self.at_entrance = self._table[0, :, -1].astype(np.int64)

    def _worths(self, labels: Visits) -> Worths:
        return self._table[labels["used"], :, labels["stop"]]


@kernel
def _improve(table: Worths, start: int, end: int, weights: Worths, gains: Ints) -> None:
    """Let each of these sets of used medkits go on to one more, instead of leaving."""
    for used in range(end - 1, start - 1, -1):
        for kit in range(len(gains)):
            if used >> kit & 1:
                continue
            rest = 0
            for price in range(table.shape[1]):
                # No walk needs less than no health, so a higher price never lowers its worth.
                rest = max(rest, table[used | 1 << kit, price, kit] - gains[kit, price])
                for stop in range(table.shape[2]):
                    worth = np.int32(rest + weights[kit, price, stop])
                    table[used, price, stop] = min(table[used, price, stop], worth)


MOST_KITS = 62
"""A set of medkits is one word."""
TICKS_PER_WORK, CALL_WORK, LABEL_WORK = 600, 30, 0.14
LABELS_PER_SLICE = 20_000

Slices = Generator[float, None, Visits]
"""Yields each slice's work, and returns labels."""


def suits_beams(network: Network) -> bool:
    return network.kits_per_layer <= MOST_KITS and network.size <= 2 * (MOST_KITS + 3)


class Beam:
    def __init__(
        self,
        network: Network,
        layers: list[Legs],
        estimates: Ints,
        prices: dict[Legs, Prices],
        width: int,
    ) -> None:
        """`estimates[node, health]` bounds the rest of a walk, and so do `prices`."""
        self._network, self._layers, self._width = network, layers, width
        self._estimates, self._prices = estimates, prices
        self._cheapest = np.zeros(network.problem.max_health + 1, VISIT)
        self._cheapest["cost"] = UNREACHABLE
        self._found = np.empty(LABELS_PER_SLICE + len(self._cheapest), VISIT)
        self._history: list[Ints] = []
        """For each level, rows of parent and leg. Labels are numbered through all levels."""
        self._count = 0
        self.bound = UNREACHABLE

    def run(self, limit: int) -> Generator[float, None, NetworkWalk | None]:
        """Look for a walk that costs less than `limit`. Yields each slice's work."""
        self.bound = limit
        limit = min(limit, 1 + sum(legs.dearest_walk for legs in self._layers))
        labels = np.array([(0, 0, 0, self._network.problem.health, 0, NONE, NONE)], VISIT)
        for legs in self._layers:
            labels = yield from self._cross(legs, labels, limit)
        if not len(labels):
            return None
        self.bound = min(self.bound, int(labels[0]["cost"]))
        self._record(labels[:1])
        return self._walk()

    def _cross(self, legs: Legs, labels: Visits, limit: int) -> Slices:
        """Take labels from the layer's entrance to its exit, where the cheapest comes first."""
        exit, arrivals = len(legs.kits), [labels[:0]]
        labels["stop"] = exit + 1
        while len(labels):
            self._record(labels)
            arrivals.append((yield from self._lead(legs, labels, exit, limit)))
            labels = yield from self._next_level(legs, labels, limit)
        return _unbeaten(np.concatenate(arrivals))

    def _next_level(self, legs: Legs, labels: Visits, limit: int) -> Slices:
        """The most promising labels that take one medkit more, in order of their sets."""
        parts = [labels[:0]]
        for stop in range(len(legs.kits)):
            parts.append((yield from self._lead(legs, labels, stop, limit)))
            if (count := sum(map(len, parts))) > 2 * self._width:
                kept, limit = self._narrowed(np.concatenate(parts), limit)
                parts = [kept]
                yield CALL_WORK + LABEL_WORK * count
        labels, _ = self._narrowed(np.concatenate(parts), limit)
        yield CALL_WORK + LABEL_WORK * len(labels)
        return labels.take(np.argsort(labels["used"], kind="stable"))

    def _lead(self, legs: Legs, labels: Visits, stop: int, limit: int) -> Slices:
        """The labels that one more leg, to this stop, leads to."""
        bit = 1 << stop if stop < len(legs.kits) else 0
        way = (stop, bit, legs.heals.item(stop), legs.first[stop], legs.rows)
        estimates, place, parts = self._estimates[legs.nodes[stop]], 0, []
        while place < len(labels):
            place, count, ticks = visit(
                labels, place, *way, estimates, limit, self._cheapest, self._found
            )
            found = self._found[:count]
            found["parent"] += self._count - len(labels)
            if bit:
                priced = found["cost"] + self._prices[legs].least_costs(found)
                found["total"] = np.maximum(found["total"], priced)
            parts.append(found.compress(found["total"] < limit))
            yield CALL_WORK + ticks / TICKS_PER_WORK + LABEL_WORK * count
        return np.concatenate(parts)

    def _narrowed(self, labels: Visits, limit: int) -> tuple[Visits, int]:
        """Keep the lowest totals, the healthiest among equals. Also the limit for newcomers."""
        if len(labels) <= self._width:
            return labels, limit
        ranks = labels["total"] - labels["health"] / len(self._cheapest)
        last = np.partition(ranks, self._width)[self._width]
        is_kept = ranks < last
        is_kept[np.flatnonzero(ranks == last)[: self._width - is_kept.sum()]] = True
        least_dropped = int(labels["total"][~is_kept].min())
        self.bound = min(self.bound, least_dropped)
        return labels.compress(is_kept), least_dropped + 1

    def _record(self, labels: Visits) -> None:
        """Keep what it takes to retrace the labels."""
        self._history.append(np.column_stack([labels["parent"], labels["leg"]]))
        self._count += len(labels)

    def _walk(self) -> NetworkWalk:
        """That of the last label recorded."""
        line, first, label = [], self._count, self._count - 1
        for level in reversed(self._history[1:]):
            first -= len(level)
            if label >= first:
                label, leg = level[label - first].tolist()
                line.append(leg)
        return walk_along(self._network, self._layers, line[::-1])


def _unbeaten(labels: Visits) -> Visits:
    labels = labels[np.lexsort((-labels["health"], labels["cost"]))]
    return labels[np.diff(np.maximum.accumulate(labels["health"]), prepend=0) > 0]


WIDTHS = (100, 2000, 15_000, 250_000)
MOST_TABLE_KITS = 18
"""Their tables take 126 MB a layer, and each medkit more doubles that."""
SETS_PER_LABEL = 200
"""The tables are worth filling once a beam is a label wide for this many sets."""
LEGS_WORK, BEAM_WORK, ESTIMATES_PER_WORK = 100_000, 300, 200


def widen(incumbent: IncumbentWalk) -> Work:
    network, allowance = incumbent.network, Deadline(work=LEGS_WORK)
    if not suits_beams(network):
        return
    layers = layers_of(network, allowance)
    yield LEGS_WORK - allowance.work_left
    if layers is None:
        return
    prices = yield from price_layers(layers, AssignmentPrices)
    kits = network.kits_per_layer
    wants_tables = kits <= MOST_TABLE_KITS
    for width in WIDTHS:
        if wants_tables and 2**kits <= SETS_PER_LABEL * width:
            prices, wants_tables = (yield from price_layers(layers, TablePrices)), False
        estimates = _estimates(network, incumbent.guide)
        beam = Beam(network, layers, estimates, prices, width)
        if walk := (yield from beam.run(incumbent.cost)):
            incumbent.consider(walk)
        incumbent.raise_bound(beam.bound)
        yield BEAM_WORK + estimates.size / ESTIMATES_PER_WORK
        if incumbent.is_settled:
            return


def _estimates(network: Network, guide: Ints | None) -> Ints:
    """The least cost of the rest of a walk, by node and by health on arriving there."""
    shape = (network.size, network.problem.max_health + 1)
    if guide is None:
        return np.zeros(shape, np.int64)
    table = np.full(shape, UNREACHABLE)
    np.minimum.at(table, (guide[:, 0], guide[:, 1]), guide[:, 2])
    return np.minimum.accumulate(table, axis=1)
