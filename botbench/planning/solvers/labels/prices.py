"""Lower bounds for the beams that know which medkits are left.

Put a price on health, and the rest of a walk is worth its cost plus the price of the health that it
needs. The least such worth, less the price of the health in hand, bounds the cost (a Lagrangian
relaxation). Several prices are tried, and the highest bound counts.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel
from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.legs import Legs, Visits
from botbench.planning.solvers.labels.network import Work
from botbench.planning.solvers.labels.search import MOST_COST

MOST_WORTH = 2**30 - 1
"""Worths are rounded down to 32 bits, which keeps tables small and bounds true."""
GRAIN = 256


class Prices(ABC):
    """Those of one layer. Arrays of worths have an axis for the price."""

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
