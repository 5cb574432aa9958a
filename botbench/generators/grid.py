"""Floors of square cells: which cells a passage joins, and where their walls stand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.core.level import Box
from botbench.core.ranges import Ints
from botbench.core.sweep import Floats
from botbench.formats.files import AnyPath, naming
from botbench.formats.moving_ai import read_map
from botbench.generators.placement import both_ways, one_way, shuffled

MAX_CELLS = 300_000


@dataclass(frozen=True, eq=False)
class Layout:
    """Open cells are numbered in the order of `cells`, and all of them are connected."""

    open: NDArray[np.bool_]
    """Indexed by x and then y."""
    passages: Ints
    """Rows of two cell numbers."""
    closes_loop: NDArray[np.bool_]
    """For each passage. The others make a spanning tree."""

    @property
    def cells(self) -> Ints:
        """The x and y of each open cell."""
        return np.argwhere(self.open)


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{count:,} cells is more than the limit of {MAX_CELLS:,}")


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


def _neighbours(open_cells: NDArray[np.bool_]) -> Ints:
    numbers = np.cumsum(open_cells).reshape(open_cells.shape) - 1
    along_x = open_cells[:-1] & open_cells[1:]
    along_y = open_cells[:, :-1] & open_cells[:, 1:]
    low = np.concatenate([numbers[:-1][along_x], numbers[:, :-1][along_y]])
    high = np.concatenate([numbers[1:][along_x], numbers[:, 1:][along_y]])
    return np.column_stack([low, high])


def _joins_regions(walls: Ints, cell_count: int) -> NDArray[np.bool_]:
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


@dataclass(frozen=True)
class CellGrid:
    """Cells with room for a wall between them. Cell x has its centre at (x + 0.5) * pitch."""

    cell_breadth: float
    cell_width: float
    wall_thickness: float

    @property
    def pitch(self) -> Floats:
        return np.array([self.cell_breadth, self.cell_width], float) + self.wall_thickness

    def room(self, layout: Layout, height: float) -> Box:
        xs, ys = self._tile_borders(layout)
        return (xs[0], ys[0], 0.0, xs[-1], ys[-1], height)

    def centres(self, layout: Layout, z: float = 0.0) -> Floats:
        """One point for each open cell."""
        flat = (layout.cells + 0.5) * self.pitch
        return np.column_stack([flat, np.full(len(flat), z)])

    def walls(self, layout: Layout, bottom: float, top: float) -> Floats:
        xs, ys = self._tile_borders(layout)
        return merged_boxes(_solid_tiles(layout), xs, ys, bottom, top)

    def _tile_borders(self, layout: Layout) -> list[Floats]:
        half = self.wall_thickness / 2
        return [
            (np.arange(count)[:, None] * pitch + [half, pitch - half]).ravel()
            for count, pitch in zip(layout.open.shape, self.pitch, strict=True)
        ]


def _solid_tiles(layout: Layout) -> NDArray[np.bool_]:
    """A finer grid: cells at even places, walls between them, and posts where walls meet."""
    breadth, width = layout.open.shape
    cells = layout.cells
    solid = np.ones((2 * breadth - 1, 2 * width - 1), bool)
    solid[::2, ::2] = ~layout.open
    solid[*cells[layout.passages].sum(axis=1).T] = False
    across_x, across_y = solid[1::2, ::2], solid[::2, 1::2]
    solid[1::2, 1::2] = across_x[:, :-1] | across_x[:, 1:] | across_y[:-1] | across_y[1:]
    return solid


def merged_boxes(
    tiles: NDArray[np.bool_],
    xs: Floats,
    ys: Floats,
    bottom: float,
    top: float,
) -> Floats:
    """Cover the marked tiles, whose borders are `xs` and `ys`, with few boxes and no overlap.

    Tiles join into runs along y, and equal runs side by side join into one box.
    """
    padded = np.zeros((tiles.shape[0], tiles.shape[1] + 2), bool)
    padded[:, 1:-1] = tiles
    columns, changes = np.nonzero(padded[:, 1:] != padded[:, :-1])
    runs = np.column_stack([columns[::2], changes[::2], changes[1::2]])
    runs = runs[np.lexsort(runs.T)]
    opens = np.ones(len(runs) + 1, bool)
    opens[1:-1] = (runs[1:] - runs[:-1] != (1, 0, 0)).any(axis=1)
    first, last = runs[opens[:-1]], runs[opens[1:]]
    boxes = np.empty((len(first), 6))
    boxes[:, 0], boxes[:, 1], boxes[:, 2] = xs[first[:, 0]], ys[first[:, 1]], bottom
    boxes[:, 3], boxes[:, 4], boxes[:, 5] = xs[last[:, 0] + 1], ys[last[:, 2]], top
    return boxes


def passage_edges(layout: Layout, share: float, rng: np.random.Generator) -> Ints:
    """Nav edges, with a share of the loop-closing passages one way only.

    The spanning tree runs both ways, so every cell can still reach every other.
    """
    loops = np.flatnonzero(layout.closes_loop)
    chosen = loops[shuffled(len(loops), rng)[: round(share * len(loops))]]
    turned = rng.random((len(loops), 1))[: len(chosen)] < 0.5
    directed = np.where(turned, layout.passages[chosen, ::-1], layout.passages[chosen])
    return np.concatenate([both_ways(np.delete(layout.passages, chosen, 0)), one_way(directed)])
