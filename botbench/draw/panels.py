"""Fitting a level on a page: a panel for each floor, and several for a long, thin level."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Box

PAGE_ASPECT = 1.5
LONGEST_UNCUT = 8
"""A floor that is more times as long as it is wide is cut into strips."""
MAX_STRIPS = 64
PAGE_PIXELS = (1000, 2600)
"""The longer side, for small levels and for huge ones."""
UNITS_PER_PIXEL = 32
UNITS_PER_STRIP_PIXEL = 16
MARKER_UNITS = 150
MARKER_PIXELS = (8, 20)
LABEL_PIXELS = 26


@dataclass(frozen=True, eq=False)
class Panel:
    floor: int
    label: str
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    """The corners of the part that it shows, in the level's units."""
    corner: NDArray[np.float64]
    """Where `low` lies, in pixels from the page's top left."""


@dataclass(frozen=True, eq=False)
class Page:
    panels: list[Panel]
    size: NDArray[np.float64]
    scale: float
    """Pixels to the unit."""

    @property
    def marker_pixels(self) -> float:
        return float(np.clip(MARKER_UNITS * self.scale, *MARKER_PIXELS))


def lay_out(room: Box, floor_count: int) -> Page:
    low, high = np.array(room[:2]), np.array(room[3:5])
    extent = high - low
    aspect, axis = extent.max() / extent.min(), int(extent.argmax())
    wanted = min(math.ceil(math.sqrt(aspect / floor_count / 2)), MAX_STRIPS)
    strips = wanted if aspect > LONGEST_UNCUT else 1
    stride = np.eye(2)[axis] * extent / strips
    window = extent - stride * (strips - 1)
    shape = _grid_shape(floor_count * strips, window)
    longest = (shape * window).max()
    detail = UNITS_PER_STRIP_PIXEL if strips > 1 else UNITS_PER_PIXEL
    scale = float(np.clip(longest / detail, *PAGE_PIXELS) / longest)
    slot = window * scale + LABEL_PIXELS
    panels = []
    for index in range(floor_count * strips):
        floor, strip = divmod(index, strips)
        labels = [f"floor {floor + 1}"] if floor_count > 1 else []
        labels += [f"part {strip + 1} of {strips}"] if strips > 1 and axis == 0 else []
        corner = slot * divmod(index, shape[0])[::-1] + LABEL_PIXELS
        start = low + strip * stride
        panels.append(Panel(floor, ", ".join(labels), start, start + window, corner))
    return Page(panels, shape * slot + LABEL_PIXELS, scale)


def _grid_shape(count: int, window: NDArray[np.float64]) -> NDArray[np.int64]:
    """The columns and rows that draw the panels largest."""
    shapes = [np.array([columns, math.ceil(count / columns)]) for columns in range(1, count + 1)]
    return min(shapes, key=lambda shape: (shape * window / (PAGE_ASPECT, 1)).max())
