"""A grid over the floor plan, so that a step costs the same on a level of any size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import step
from botbench.core.ranges import spread
from botbench.sim.records import Arena, Indices, Record

HORIZON = 128.0
"""A cell lists everything that a body in it can touch within this much travel."""
SMALLEST_CELL = 256.0
ENTRIES_PER_THING = 32


class Grid(NamedTuple):
    size: float
    columns: int
    rows: int
    starts: Indices
    things: Indices


def build_grid(areas: NDArray[np.float64], extent: NDArray[np.float64]) -> Grid:
    """Index rectangles (low x, y, high x, y) that lie on a plan from zero to `extent`."""
    areas = np.clip(areas + HORIZON * np.array([-1, -1, 1, 1]), 0, np.tile(extent, 2))
    size = SMALLEST_CELL
    while _spans(areas, size).prod(axis=1).sum() > ENTRIES_PER_THING * len(areas) + 2**14:
        size *= 2
    columns, rows = (extent // size + 1).astype(int).tolist()
    low, spans = (areas[:, :2] // size).astype(int), _spans(areas, size).astype(int)
    things, rank = spread(np.zeros(len(areas), np.int64), spans.prod(axis=1))
    row, column = np.divmod(rank, spans[things, 0])
    cells = (low[things, 1] + row) * columns + low[things, 0] + column
    order = np.argsort(cells, kind="stable")
    starts = np.searchsorted(cells[order], np.arange(columns * rows + 1)).astype(np.int32)
    return Grid(size, columns, rows, starts, things[order].astype(np.int32))


def _spans(areas: NDArray[np.float64], size: float) -> NDArray[np.float64]:
    return areas[:, 2:] // size - areas[:, :2] // size + 1


@step
def things_near(arena: Arena, x: float, y: float) -> range:
    """The slots of a place's cell, for `thing_in`."""
    grid = arena.settings[0]
    column = min(max(int((x - grid.grid_x) / grid.cell_size), 0), grid.columns - 1)
    row = min(max(int((y - grid.grid_y) / grid.cell_size), 0), grid.rows - 1)
    cell = row * grid.columns + column
    return range(arena.cell_starts[cell], arena.cell_starts[cell + 1])


@step
def thing_in(arena: Arena, slot: int) -> Record:
    return arena.things[arena.cell_things[slot]]
