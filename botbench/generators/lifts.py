"""The lifts of a maze, and the slabs that their shafts pass through.

A shaft stands in a corner of its cell. The cell's centre and the lanes to its neighbours thus
stay on solid floor, and a hole never cuts a floor in two.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Box, Lift, Travel
from botbench.generators.grid import Grid, both_ways, merged_boxes
from botbench.generators.layout import shuffled

CELLS_PER_LIFT = 100
PLATFORM_SIDE = 192
PLATFORM_THICKNESS = 16
LANE_CLEARANCE = 48
SMALLEST_LIFT_CELL = 256


class Shafts:
    """`centres` is indexed by floor and cell. Each stop gets a nav point, after those of cells."""

    def __init__(self, centres: NDArray[np.float64], grid: Grid, rng: np.random.Generator) -> None:
        floor_count, cell_count, _ = centres.shape
        half_cell = np.array([grid.cell_breadth, grid.cell_width, 0]) / 2
        self._side = min(PLATFORM_SIDE, half_cell[:2].min() - LANE_CLEARANCE)
        self._floors = centres[:, 0, 2]
        self._first_node = floor_count * cell_count
        rises = _choose_rises(floor_count, cell_count, rng)
        arrives = np.roll(rises, 1, axis=1)
        cells, floors = np.nonzero(rises | arrives)
        self._is_bottom = ~arrives[cells, floors]
        self.cells = floors * cell_count + cells
        """The nav point at the centre of each stop's cell; shaft by shaft, from the bottom up."""
        self.points = centres[floors, cells] - half_cell + np.array([1, 1, 0]) * self._side / 2

    def lifts(self) -> tuple[Lift, ...]:
        bottoms = np.flatnonzero(self._is_bottom).tolist()
        half = self._side / 2
        boxes = np.tile(self.points, 2) - [half, half, PLATFORM_THICKNESS, -half, -half, 0]
        nodes = range(self._first_node, self._first_node + len(self.points))
        return tuple(
            Lift(platform=boxes[bottom].tolist(), nodes=tuple(nodes[bottom:end]))
            for bottom, end in pairwise([*bottoms, len(self.points)])
        )

    def edges(self) -> NDArray[np.int64]:
        stops = self._first_node + np.arange(len(self.cells))
        upper = stops[~self._is_bottom]
        steps = both_ways(np.column_stack([self.cells, stops]))
        return np.concatenate([steps, both_ways(np.column_stack([upper - 1, upper]), Travel.LIFT)])

    def slabs(self, room: Box, thickness: float) -> list[NDArray[np.float64]]:
        holes = self.points[~self._is_bottom]
        return [
            self._slab(room, holes[holes[:, 2] == z, :2], z - thickness, z)
            for z in self._floors[1:]
        ]

    def _slab(
        self, room: Box, holes: NDArray[np.float64], bottom: float, top: float
    ) -> NDArray[np.float64]:
        low, high = holes - self._side / 2, holes + self._side / 2
        xs, ys = (np.unique(axis) for axis in np.vstack([room[:2], room[3:5], low, high]).T)
        solid = np.ones((len(xs) - 1, len(ys) - 1), bool)
        solid[np.searchsorted(xs, low[:, 0]), np.searchsorted(ys, low[:, 1])] = False
        return merged_boxes(solid, xs, ys, bottom, top)


def _choose_rises(floor_count: int, cell_count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """By cell and floor: whether a lift goes up from there. Lifts on top of each other are one."""
    rises = np.zeros((cell_count, floor_count), bool)
    for floor in range(floor_count - 1):
        rises[shuffled(cell_count, rng)[: max(1, cell_count // CELLS_PER_LIFT)], floor] = True
    return rises
