"""One floor's plan: which cells of a grid are open, and which neighbours a passage joins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.formats.files import AnyPath, naming
from botbench.formats.moving_ai import read_map

MAX_CELLS = 300_000


@dataclass(frozen=True, eq=False)
class Layout:
    """Open cells are numbered in the order of `cells`, and all of them are connected."""

    open: NDArray[np.bool_]
    """Indexed by x and then y."""
    passages: NDArray[np.int64]
    """Rows of two cell numbers."""
    closes_loop: NDArray[np.bool_]
    """For each passage. The others make a spanning tree."""

    @property
    def cells(self) -> NDArray[np.int64]:
        """The x and y of each open cell."""
        return np.argwhere(self.open)


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{count:,} cells is more than the limit of {MAX_CELLS:,}")


def shuffled(count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """A random order that needs only `rng.random`, so a new NumPy shuffle changes no level."""
    return np.argsort(rng.random(count), kind="stable")


def map_layout(path: AnyPath, rng: np.random.Generator) -> Layout:
    """The map's obstacles are the only walls. `rng` picks which passages count as loops."""
    region = read_map(path)
    with naming(path):
        check_cell_count(int(region.sum()))
    return carve(region, 1.0, rng)


def kruskal_layout(
    breadth: int, width: int, connectivity: float, rng: np.random.Generator
) -> Layout:
    check_cell_count(breadth * width)
    return carve(np.ones((breadth, width), bool), connectivity, rng)


def carve(open_cells: NDArray[np.bool_], connectivity: float, rng: np.random.Generator) -> Layout:
    """Kruskal's algorithm: visit the walls in random order and remove each that parts two regions.

    Any other wall goes with probability `connectivity`.
    """
    walls = _neighbours(open_cells)
    walls = walls[shuffled(len(walls), rng)]
    in_tree = _joins_regions(walls, int(open_cells.sum()))
    removed = in_tree | (rng.random(len(walls)) < connectivity)
    return Layout(open_cells, walls[removed], ~in_tree[removed])


def _neighbours(open_cells: NDArray[np.bool_]) -> NDArray[np.int64]:
    numbers = np.cumsum(open_cells).reshape(open_cells.shape) - 1
    along_x = open_cells[:-1] & open_cells[1:]
    along_y = open_cells[:, :-1] & open_cells[:, 1:]
    low = np.concatenate([numbers[:-1][along_x], numbers[:, :-1][along_y]])
    high = np.concatenate([numbers[1:][along_x], numbers[:, 1:][along_y]])
    return np.column_stack([low, high])


def _joins_regions(walls: NDArray[np.int64], cell_count: int) -> NDArray[np.bool_]:
    parents = list(range(cell_count))

    def region(cell: int) -> int:
        while parents[cell] != cell:
            parents[cell] = parents[parents[cell]]
            cell = parents[cell]
        return cell

    joins = []
    for one, other in zip(*walls.T.tolist(), strict=True):
        one, other = region(one), region(other)
        joins.append(one != other)
        parents[one] = other
    return np.array(joins, bool)
