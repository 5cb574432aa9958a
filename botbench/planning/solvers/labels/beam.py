"""A search over the sets of medkits taken, one more at each level, for problems that have few.

A level keeps only its most promising labels, so a narrow beam finds a good plan early. No walk that
it drops can beat `bound`, so a beam that is wide enough proves the optimum.
"""

from collections.abc import Generator

import numpy as np

from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.legs import VISIT, Legs, Visits, layers_of, visit, walk_along
from botbench.planning.solvers.labels.network import Network, NetworkWalk, Work
from botbench.planning.solvers.labels.prices import (
    AssignmentPrices,
    Prices,
    TablePrices,
    price_layers,
)
from botbench.planning.solvers.labels.search import NONE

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
