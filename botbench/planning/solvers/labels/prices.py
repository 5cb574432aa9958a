"""Lower bounds that know exactly which medkits are left, for problems that have very few.

Put a price on health, and the rest of a walk is worth its cost plus the price of the health that it
needs. Held and Karp's table finds the least such worth for every set of medkits and every stop.
Less the price of the health in hand, that bounds the cost (a Lagrangian relaxation).
"""

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.expansion import MOST_COST
from botbench.planning.solvers.labels.kernel import Work, kernel
from botbench.planning.solvers.labels.legs import Legs
from botbench.planning.solvers.labels.subsets import Visits

Worths = NDArray[np.int32]
MOST_WORTH = 2**30 - 1
"""Worths are rounded down to 32 bits, which keeps the tables small and the bounds true."""
GRAIN = 256
MARKUPS = np.array([1, 3, 8, 20, 50, 150])
"""The prices to try, as multiples of what health costs at the nearest medkit."""
SETS_PER_SLICE, SUMS_PER_WORK = 4096, 1500


class Prices:
    """Those of one layer."""

    def __init__(self, legs: Legs, unit: int, prices: Ints) -> None:
        """A cost of `unit` is worth `GRAIN`."""
        self._legs, self._unit, self._prices = legs, unit, prices
        shape = (1 << len(legs.kits), len(self._prices), len(legs.nodes))
        self._table = np.empty(shape, np.int32)

    def fill(self, beyond: Worths) -> Work:
        """`beyond` is what the walk is worth from the layer's exit on."""
        legs, prices = self._legs, self._prices
        cost, damage, target, origin = legs.rows.T[:4, :, None]
        worths = np.minimum(cost // self._unit, MOST_WORTH) * GRAIN + damage * prices
        weights = np.full((len(legs.nodes), *self._table.shape[1:]), MOST_WORTH)
        np.minimum.at(weights, (target, np.arange(len(prices)), origin), worths)
        leaving = np.minimum(weights[len(legs.kits)].T + beyond, MOST_WORTH).T
        gains = legs.heals[: len(legs.kits), None] * prices
        weights = weights.astype(np.int32)
        for end in range(len(self._table), 0, -SETS_PER_SLICE):
            start = max(0, end - SETS_PER_SLICE)
            self._table[start:end] = leaving
            _improve(self._table, start, end, weights, gains)
            yield self._table[start:end].size * (2 + len(gains) / 2) / SUMS_PER_WORK

    @property
    def at_entrance(self) -> Worths:
        return self._table[0, :, -1]

    def least_costs(self, labels: Visits) -> Ints:
        """Of the rest of each label's walk."""
        worths = self._table[labels["used"], :, labels["stop"]]
        spare = labels["health"][:, None] - 1
        units = (worths - spare * self._prices).max(axis=1) // GRAIN
        return np.minimum(units, MOST_COST // self._unit) * self._unit


def price_layers(layers: list[Legs]) -> Generator[float, None, dict[Legs, Prices]]:
    """Fill the tables from home backwards. Yields each slice's work."""
    hop = int(np.median(np.concatenate([_cheapest_hops(legs) for legs in layers])))
    heals = np.concatenate([legs.heals for legs in layers])
    heal, unit = int(heals.sum() // max(1, np.count_nonzero(heals))) or 1, hop // GRAIN or 1
    # Without costs, one price is as good as another.
    prices = np.unique(MARKUPS * GRAIN * (hop // unit) // heal if hop else [0, GRAIN])
    tables = {legs: Prices(legs, unit, prices) for legs in layers}
    beyond = np.zeros(len(prices), np.int32)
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
