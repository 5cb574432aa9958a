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

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.expansion import MOST_COST
from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.legs import Legs
from botbench.planning.solvers.labels.subsets import Visits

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
