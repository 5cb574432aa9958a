"""A level as a picture, floor by floor, with a route on it if there is one."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from botbench.core.level import Level, Travel
from botbench.draw.panels import lay_out
from botbench.draw.pen import INK, ONE_WAY_COLOUR, Floats, Pen, headings, markers, route_colour
from botbench.draw.top_view import PALETTE, Floor, floor_of, top_view
from botbench.formats.files import AnyPath, replacing

DPI = 72
"""A point is then a pixel."""
TITLE_PIXELS = 34
LEGEND_PIXELS = 56
NARROWEST_PIXELS = 1000
LEGEND_STYLE = {"fontsize": 14, "columnspacing": 1.2, "handlelength": 1.4, "handletextpad": 0.5}


def draw_level(level: Level, path: AnyPath, route: Floats | None = None, note: str = "") -> None:
    """`route` has rows of x, y and z. `note` goes after the title."""
    page, floors = lay_out(level.room, len(level.floors)), top_view(level)
    width, height = max(page.size[0], NARROWEST_PIXELS), page.size[1] + TITLE_PIXELS + LEGEND_PIXELS
    figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI)
    corner = np.array([(width - page.size[0]) / 2, height - TITLE_PIXELS])
    legs = _legs([] if route is None else route, page.marker_pixels / page.scale / 4)
    progress, one_ways = np.linspace(0, 1, len(legs)), _one_way_edges(level)
    for panel in page.panels:
        pen = Pen(figure, page, panel, corner)
        pen.draw_areas(floors[panel.floor])
        pen.draw_one_ways(one_ways[floor_of(level, one_ways[:, 0, 2]) == panel.floor, :, :2])
        here = (floor_of(level, legs[:, :, 2]) == panel.floor).all(axis=1)
        pen.draw_route(legs[here, :, :2], progress[here])
        pen.draw_frame()
        pen.draw_markers(floors[panel.floor])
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
