"""A level as a picture, floor by floor, with a route on it if there is one."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform
from numpy.typing import NDArray

from botbench.core.level import Box, Level, Travel
from botbench.core.sweep import Floats
from botbench.draw.top_view import PALETTE, Floor, floor_of, top_view
from botbench.formats.files import AnyPath, replacing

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

DPI = 72
"""A point is then a pixel."""
TITLE_PIXELS = 34
LEGEND_PIXELS = 56
NARROWEST_PIXELS = 1000
LEGEND_STYLE = {"fontsize": 14, "columnspacing": 1.2, "handlelength": 1.4, "handletextpad": 0.5}

INK = PALETTE["wall"].colour
ONE_WAY_COLOUR = "#a39e92"


@dataclass(frozen=True, eq=False)
class Panel:
    floor: int
    label: str
    low: Floats
    high: Floats
    """The corners of the part that it shows, in the level's units."""
    corner: Floats
    """Where `low` lies, in pixels from the page's top left."""


@dataclass(frozen=True, eq=False)
class Page:
    panels: list[Panel]
    size: Floats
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


def _grid_shape(count: int, window: Floats) -> NDArray[np.int64]:
    """The columns and rows that draw the panels largest."""
    shapes = [np.array([columns, math.ceil(count / columns)]) for columns in range(1, count + 1)]
    return min(shapes, key=lambda shape: (shape * window / (PAGE_ASPECT, 1)).max())


def draw_level(level: Level, path: AnyPath, route: Floats | None = None, note: str = "") -> None:
    """`route` has rows of x, y and z. `note` goes after the title."""
    page, floors = lay_out(level.room, len(level.floors)), top_view(level)
    width, height = max(page.size[0], NARROWEST_PIXELS), page.size[1] + TITLE_PIXELS + LEGEND_PIXELS
    figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI)
    corner = np.array([(width - page.size[0]) / 2, height - TITLE_PIXELS])
    legs = _legs([] if route is None else route, page.marker_pixels / page.scale / 4)
    progress, one_ways = np.linspace(0, 1, len(legs)), _one_way_edges(level)
    for panel in page.panels:
        painter = PanelPainter(figure, page, panel, corner)
        painter.draw_areas(floors[panel.floor])
        painter.draw_one_ways(one_ways[floor_of(level, one_ways[:, 0, 2]) == panel.floor, :, :2])
        here = (floor_of(level, legs[:, :, 2]) == panel.floor).all(axis=1)
        painter.draw_route(legs[here, :, :2], progress[here])
        painter.draw_frame()
        painter.draw_markers(floors[panel.floor])
    title = ", ".join(filter(None, [f"{level.kind.capitalize()} level, seed {level.seed}", note]))
    figure.text(0.5, 1 - 30 / height, title, ha="center", size=18, color=INK, parse_math=False)
    handles = _legend(floors, len(legs) > 0, len(one_ways) > 0)
    figure.legend(handles=handles, loc="lower center", ncols=8, frameon=False, **LEGEND_STYLE)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=DPI, pil_kwargs={"compress_level": 3})


def _legs(route: Floats | list[float], aside: float) -> Floats:
    """The route's legs, moved to their right so that the way back does not hide the way there."""
    points = np.array(route, float).reshape(-1, 3)
    legs = np.stack([points[:-1], points[1:]], axis=1)
    rights = headings(np.diff(points[:, :2], axis=0))[:, ::-1] * (-1, 1)
    shifts = np.stack([rights, rights], axis=1)
    # Two legs meet in a mitre, unless the second turns back.
    cosines = (rights[:-1] * rights[1:]).sum(axis=1)
    gentle = np.flatnonzero(cosines > -0.8)
    mitres = (rights[gentle] + rights[gentle + 1]) / (1 + cosines[gentle, None])
    shifts[gentle, 1] = shifts[gentle + 1, 0] = mitres
    legs[:, :, :2] += aside * shifts
    return legs


def _one_way_edges(level: Level) -> Floats:
    ends, size = level.nav.edges[level.nav.edges[:, 2] == Travel.WALK, :2], len(level.nav.points)
    return level.nav.points[ends[~np.isin(ends @ [size, 1], ends @ [1, size])]]


def _legend(floors: list[Floor], has_route: bool, has_one_ways: bool) -> list[Artist]:
    handles: list[Artist] = []
    for name, style in PALETTE.items():
        if name != "floor" and any(name in floor.areas for floor in floors):
            handles.append(Patch(fc=style.colour, ec=INK, lw=0.5, label=style.label))
        elif any(name in floor.markers for floor in floors):
            handles.append(markers(name, 14, np.empty((0, 2))))
    if has_one_ways:
        handles.append(Line2D([], [], ls="", marker=">", color=ONE_WAY_COLOUR, label="one way"))
    if has_route:
        for progress, label in ((0.0, "route begins"), (1.0, "route ends")):
            handles.append(Line2D([], [], color=tuple(route_colour(progress)), lw=3, label=label))
    return handles


class PanelPainter:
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
