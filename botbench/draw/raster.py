"""A floor as an array of pixels, for where Matplotlib is too slow."""

import numpy as np
from numpy.typing import NDArray

from botbench.draw.top_view import PALETTE

NAMES = tuple(PALETTE)
"""A pixel holds an index into these."""
COLOURS = np.array([list(bytes.fromhex(style.colour[1:])) for style in PALETTE.values()], np.uint8)


def rasterise(
    areas: dict[str, NDArray[np.float64]],
    corner: NDArray[np.float64],
    pixel: float,
    size: tuple[int, int],
) -> NDArray[np.uint8]:
    """`size` is columns and rows. An area takes every pixel that it touches, so none is lost."""
    image = np.full(size[::-1], NAMES.index("wall"), np.uint8)
    for name, rectangles in areas.items():
        low = np.floor((rectangles[:, :2] - corner) / pixel).clip(0, size)
        high = np.ceil((rectangles[:, 2:] - corner) / pixel).clip(0, size)
        shown = np.hstack([low, high])[(low < high).all(axis=1)].astype(int)
        code = NAMES.index(name)
        for left, top, right, bottom in shown.tolist():
            image[top:bottom, left:right] = code
    return image
