"""A weaker bound on worth for more medkits: let a walk fall apart into a path and loops.

Then each stop only has to be given a successor, itself if it is left out, which is the assignment
problem. Its dual values add up to a bound for whichever medkits a label has left.
"""

import numpy as np

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.prices import MOST_WORTH, Prices
from botbench.planning.solvers.labels.subsets import Visits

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
