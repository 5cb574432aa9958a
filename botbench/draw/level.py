"""A level as a picture, floor by floor, with a route on it if there is one."""

from functools import cached_property

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform
from numpy.typing import NDArray

from botbench.core.files import AnyPath, replacing
from botbench.core.level import Level, Travel
from botbench.draw.panels import Page, Panel, lay_out
from botbench.draw.top_view import PALETTE, Floor, floor_of, top_view

Floats = NDArray[np.float64]

DPI = 72
"""A point is then a pixel."""
TITLE_PIXELS = 34
LEGEND_PIXELS = 56
NARROWEST_PIXELS = 900
MARKER_UNITS = 260
INK = PALETTE["wall"].colour
ONE_WAY_COLOUR = "#a39e92"


def draw_level(level: Level, path: AnyPath, route: Floats | None = None, note: str = "") -> None:
    """`route` has rows of x, y and z. `note` goes after the title."""
    page, floors = lay_out(level.room, len(level.floors)), top_view(level)
    size = max(page.size[0], NARROWEST_PIXELS), page.size[1] + TITLE_PIXELS + LEGEND_PIXELS
    figure = Figure(figsize=(size[0] / DPI, size[1] / DPI), dpi=DPI)
    points = np.reshape([] if route is None else route, (-1, 3))
    legs, one_ways = np.stack([points[:-1], points[1:]], axis=1), _one_way_edges(level)
    for panel in page.panels:
        pen = _Pen(figure, page, panel, level)
        pen.draw_areas(floors[panel.floor])
        pen.draw_one_ways(one_ways)
        pen.draw_route(legs)
        pen.draw_markers(floors[panel.floor])
        pen.draw_frame()
    title = ", ".join(filter(None, [f"{level.kind.capitalize()} level, seed {level.seed}", note]))
    figure.text(0.5, 1 - 30 / size[1], title, ha="center", size=18, color=INK, parse_math=False)
    handles = _legend(floors, len(legs) > 0, len(one_ways) > 0)
    figure.legend(handles=handles, loc="lower center", ncols=7, frameon=False, fontsize=14)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=DPI, pil_kwargs={"compress_level": 3})


class _Pen:
    """Draws in one panel. It works in pixels, because dozens of Axes are slow to set up."""

    def __init__(self, figure: Figure, page: Page, panel: Panel, level: Level) -> None:
        self._figure, self._page, self._panel, self._level = figure, page, panel, level
        margin = (figure.bbox.width - page.size[0]) / 2
        top = figure.bbox.height - TITLE_PIXELS
        self._origin = np.array([margin + panel.corner[0], top - panel.corner[1]])
        self._marker = float(np.clip(MARKER_UNITS * page.scale, 5, 20))

    def draw_areas(self, floor: Floor) -> None:
        for name, areas in floor.areas.items():
            shown = areas[self._shows(areas[:, :2], areas[:, 2:])]
            if len(shown):
                # One path for all boxes is quick, and leaves no seams between them.
                corners = self._pixels(shown[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
                outline = Path.make_compound_path_from_polys(corners)
                self._add(PathPatch(outline, color=PALETTE[name].colour, lw=0.4, snap=False))

    def draw_markers(self, floor: Floor) -> None:
        for name, spots in floor.markers.items():
            x, y = self._pixels(spots[self._shows(spots, spots)]).T
            self._figure.add_artist(_markers(name, self._marker, x, y)).set_transform(
                IdentityTransform()
            )

    def draw_one_ways(self, edges: Floats) -> None:
        self._arrows(self._pixels(edges[self._holds(edges), :, :2]), 0.45, ONE_WAY_COLOUR)

    def draw_route(self, legs: Floats) -> None:
        """The line keeps to its right, so that the way back does not hide the way there."""
        lengths = np.linalg.norm(legs[:, 1, :2] - legs[:, 0, :2], axis=1)
        shown = self._holds(legs) & (lengths > 0)
        if not shown.any():
            return
        colours = _route_colour((np.cumsum(lengths) - lengths / 2)[shown] / lengths.sum())
        lines = self._pixels(legs[shown, :, :2])
        lines += (_headings(lines) @ [[0, -1], [1, 0]])[:, None] * self._marker / 4
        joins_next = np.append(np.diff(np.flatnonzero(lengths > 0).searchsorted(
            np.flatnonzero(shown))) == 1, False)  # fmt: skip
        joints = np.where(joins_next[:, None], np.roll(lines[:, 0], -1, axis=0), lines[:, 1])
        strokes = np.concatenate([lines, joints[:, None]], axis=1)
        width = max(1.2, self._marker / 7)
        self._add(LineCollection(list(strokes), colors=colours, lw=width, capstyle="round"))
        roomy = lengths[shown] * self._page.scale > 2 * self._marker
        self._arrows(lines[roomy], 0.6, colours[roomy])

    def draw_frame(self) -> None:
        outline = Path(self._box.corners()[[0, 1, 3, 2, 0]], closed=True)
        frame = PathPatch(outline, fill=False, color=INK, lw=2, transform=IdentityTransform())
        self._figure.add_artist(frame)
        x, y = self._origin / self._figure.bbox.size
        above = 6 / self._figure.bbox.height
        self._figure.text(x, y + above, self._panel.label, size=13, color=INK)

    def _arrows(self, lines: Floats, size: float, colours: str | Floats) -> None:
        ahead = _headings(lines) * self._marker * size / 2
        aside, middle = ahead @ [[0, -0.8], [0.8, 0]], lines.mean(axis=1)
        heads = np.stack([middle + ahead, middle - ahead + aside, middle - ahead - aside], axis=1)
        self._add(PolyCollection(heads, facecolors=colours, lw=0))

    def _holds(self, lines: Floats) -> NDArray[np.bool_]:
        on_floor = floor_of(self._level, lines[:, 0, 2]) == self._panel.floor
        return on_floor & self._shows(lines[..., :2].min(axis=1), lines[..., :2].max(axis=1))

    def _shows(self, low: Floats, high: Floats) -> NDArray[np.bool_]:
        return np.logical_and.reduce((low <= self._panel.high) & (high >= self._panel.low), axis=1)

    def _pixels(self, points: Floats) -> Floats:
        return self._origin + (points - self._panel.low) * self._page.scale * (1, -1)

    @cached_property
    def _box(self) -> Bbox:
        left, bottom = self._origin[0], self._pixels(self._panel.high)[1]
        return Bbox.from_extents(left, bottom, self._pixels(self._panel.high)[0], self._origin[1])

    def _add(self, artist: Artist) -> None:
        artist.set(transform=IdentityTransform(), clip_box=self._box, zorder=1)
        self._figure.add_artist(artist)


def _headings(lines: Floats) -> Floats:
    steps = lines[:, 1] - lines[:, 0]
    return steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)


def _route_colour(progress: Floats | float) -> Floats:
    return np.asarray(colormaps["plasma"](0.05 + 0.65 * progress))


def _one_way_edges(level: Level) -> Floats:
    ends, size = level.nav.edges[level.nav.edges[:, 2] == Travel.WALK, :2], len(level.nav.points)
    return level.nav.points[ends[~np.isin(ends @ [size, 1], ends @ [1, size])]]


def _markers(name: str, size: float, x: Floats, y: Floats) -> Line2D:
    label, colour, marker = PALETTE[name]
    size *= {"*": 1.6, "P": 1.0}.get(marker, 0.75)
    rim = {"mec": "white", "mew": size / 20}
    return Line2D(x, y, ls="", marker=marker, ms=size, color=colour, label=label, **rim)


def _legend(floors: list[Floor], has_route: bool, has_one_ways: bool) -> list[Artist]:
    handles: list[Artist] = []
    for name, style in PALETTE.items():
        if name != "floor" and any(name in floor.areas for floor in floors):
            handles.append(Patch(fc=style.colour, ec=INK, lw=0.5, label=style.label))
        elif any(name in floor.markers for floor in floors):
            handles.append(_markers(name, 14, np.empty(0), np.empty(0)))
    if has_one_ways:
        handles.append(Line2D([], [], ls="", marker=">", color=ONE_WAY_COLOUR, label="one way"))
    if has_route:
        for progress, label in ((0.0, "route begins"), (1.0, "route ends")):
            handles.append(Line2D([], [], color=tuple(_route_colour(progress)), lw=3, label=label))
    return handles
