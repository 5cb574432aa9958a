"""A layout in space: its room, walls, nav points and nav edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Box, Travel
from botbench.generators.layout import Layout, shuffled


@dataclass(frozen=True)
class Grid:
    """Cells with room for a wall between them. Cell x has its centre at (x + 0.5) * pitch."""

    cell_breadth: float
    cell_width: float
    wall_thickness: float

    @property
    def pitch(self) -> NDArray[np.float64]:
        return np.array([self.cell_breadth, self.cell_width], float) + self.wall_thickness

    def room(self, layout: Layout, height: float) -> Box:
        xs, ys = self._tile_borders(layout)
        return (xs[0], ys[0], 0.0, xs[-1], ys[-1], height)

    def centres(self, layout: Layout, z: float = 0.0) -> NDArray[np.float64]:
        """One point for each open cell."""
        flat = (layout.cells + 0.5) * self.pitch
        return np.column_stack([flat, np.full(len(flat), z)])

    def walls(self, layout: Layout, bottom: float, top: float) -> NDArray[np.float64]:
        xs, ys = self._tile_borders(layout)
        return merged_boxes(_solid_tiles(layout), xs, ys, bottom, top)

    def _tile_borders(self, layout: Layout) -> list[NDArray[np.float64]]:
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
    xs: NDArray[np.float64],
    ys: NDArray[np.float64],
    bottom: float,
    top: float,
) -> NDArray[np.float64]:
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


def both_ways(pairs: NDArray[np.int64], travel: Travel = Travel.WALK) -> NDArray[np.int64]:
    return one_way(np.concatenate([pairs, pairs[:, ::-1]]), travel)


def one_way(pairs: NDArray[np.int64], travel: Travel = Travel.WALK) -> NDArray[np.int64]:
    return np.column_stack([pairs, np.full(len(pairs), travel)])


def passage_edges(layout: Layout, share: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """Nav edges, with a share of the loop-closing passages one way only.

    The spanning tree runs both ways, so every cell can still reach every other.
    """
    loops = np.flatnonzero(layout.closes_loop)
    chosen = loops[shuffled(len(loops), rng)[: round(share * len(loops))]]
    turned = rng.random((len(loops), 1))[: len(chosen)] < 0.5
    directed = np.where(turned, layout.passages[chosen, ::-1], layout.passages[chosen])
    return np.concatenate([both_ways(np.delete(layout.passages, chosen, 0)), one_way(directed)])
