"""Drawing in one panel of a page."""

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform
from numpy.typing import NDArray

from botbench.draw.panels import Page, Panel
from botbench.draw.top_view import PALETTE, Floor

Floats = NDArray[np.float64]

INK = PALETTE["wall"].colour
ONE_WAY_COLOUR = "#a39e92"


class Pen:
    """It works in the figure's pixels, because dozens of Axes are slow to set up.

    Lines are indexed by line, end and coordinate, in the level's units.
    """

    def __init__(self, figure: Figure, page: Page, panel: Panel, page_corner: Floats) -> None:
        self._figure, self._page, self._panel = figure, page, panel
        self._origin = page_corner + panel.corner * (1, -1)
        (left, top), (right, bottom) = self._origin, self._pixels(panel.high)
        self._box = Bbox.from_extents(left, bottom, right, top)

    def draw_areas(self, floor: Floor) -> None:
        for name, areas in floor.areas.items():
            shown = areas[self._shows(areas.reshape(-1, 2, 2))]
            if len(shown):
                # One path for all boxes is quick, and leaves no seams between them.
                corners = self._pixels(shown[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
                outline = Path.make_compound_path_from_polys(corners)
                self._add(PathPatch(outline, color=PALETTE[name].colour, lw=0.4, snap=False))

    def draw_markers(self, floor: Floor) -> None:
        for name, spots in floor.markers.items():
            pixels = self._pixels(spots[self._shows(spots[:, None])])
            self._add(markers(name, self._page.marker_pixels, pixels), clipped=False)

    def draw_one_ways(self, lines: Floats) -> None:
        self._draw_arrows(self._pixels(lines[self._shows(lines)]), 0.45, ONE_WAY_COLOUR)

    def draw_route(self, lines: Floats, progress: Floats) -> None:
        shown, size = self._shows(lines), self._page.marker_pixels
        pixels, colours = self._pixels(lines[shown]), route_colour(progress[shown])
        width = max(1.6, size / 7)
        self._add(LineCollection(list(pixels), colors=colours, lw=width, capstyle="round"))
        roomy = np.linalg.norm(pixels[:, 1] - pixels[:, 0], axis=1) > 2 * size
        self._draw_arrows(pixels[roomy], 0.6, colours[roomy])

    def draw_frame(self) -> None:
        x, y, width, height = self._box.bounds
        self._add(Rectangle((x, y), width, height, fill=False, color=INK, lw=2), clipped=False)
        label = self._figure.text(x, y + height + 6, self._panel.label, size=13, color=INK)
        label.set_transform(IdentityTransform())

    def _draw_arrows(self, pixels: Floats, size: float, colours: str | Floats) -> None:
        ahead = headings(pixels[:, 1] - pixels[:, 0]) * self._page.marker_pixels * size / 2
        aside, middle = 0.8 * ahead[:, ::-1] * (1, -1), pixels.mean(axis=1)
        heads = np.stack([middle + ahead, middle - ahead + aside, middle - ahead - aside], axis=1)
        self._add(PolyCollection(list(heads), facecolors=colours, lw=0))

    def _shows(self, shapes: Floats) -> NDArray[np.bool_]:
        inside = (shapes.min(axis=1) <= self._panel.high) & (shapes.max(axis=1) >= self._panel.low)
        return np.asarray(inside.all(axis=1))

    def _pixels(self, points: Floats) -> Floats:
        return self._origin + (points - self._panel.low) * self._page.scale * (1, -1)

    def _add(self, artist: Artist, clipped: bool = True) -> None:
        artist.set(transform=IdentityTransform(), clip_box=self._box, clip_on=clipped, zorder=1)
        self._figure.add_artist(artist)


def headings(steps: Floats) -> Floats:
    return steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)


def route_colour(progress: Floats | float) -> Floats:
    return np.asarray(colormaps["plasma"](0.05 + 0.65 * progress))


def markers(name: str, size: float, pixels: Floats) -> Line2D:
    label, colour, marker = PALETTE[name]
    size *= {"*": 1.6, "P": 1.0}.get(marker, 0.75)
    line = Line2D(pixels[:, 0], pixels[:, 1], ls="", marker=marker, ms=size, color=colour)
    line.set(label=label, markeredgecolor="white", markeredgewidth=size / 20)
    return line
