"""Held and Karp's table of the least worth, for every set of medkits used and every stop."""

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.kernel import Work, kernel
from botbench.planning.solvers.labels.prices import Prices
from botbench.planning.solvers.labels.subsets import Visits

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
