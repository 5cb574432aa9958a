"""What the charts share, and their files: PNG for the page and PDF for a paper.

Matplotlib is slow to import, so it is loaded only when a chart has to be drawn.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from botbench.experiments.reporting.tables import printable
from botbench.formats.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers do so in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MOST_SHOWN = 24
UNCLIPPED: dict[str, Any] = {"clip_on": False, "in_layout": False}
"""For marks that may lie on the edge of their axes."""
_MARKERS = "osD^vP<X>"
_LONGEST_NAME = 40
_STYLE: Any = {
    "figure.figsize": (6.8, 3.3),
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "text.usetex": False,
}


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    draw: Callable[[Figure], None]


def save_chart(chart: Chart, png: Path, stamp: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        layout = ConstrainedLayoutEngine()
        figure = Figure(layout=layout)
        chart.draw(figure)
        layout.execute(figure)
        figure.set_layout_engine(None)  # With one, each file would be drawn twice.
        with replacing(png.with_suffix(".pdf")) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
        with replacing(png) as draft:
            figure.savefig(draft, dpi=200, metadata={"Comment": stamp})


def look(rank: int) -> dict[str, Any]:
    """Nine markers against eight colours, so that no two contenders look alike."""
    return {"color": COLOURS[rank % len(COLOURS)], "marker": _MARKERS[rank % len(_MARKERS)]}


def looks(names: Sequence[str]) -> list[dict[str, Any]]:
    """By name and not by rank, so that the same solvers look the same in every chart."""
    return [look(sorted(names).index(name)) for name in names]


def short_name(name: str) -> str:
    name = printable(name)
    if len(name) <= _LONGEST_NAME:
        return name
    return "\N{HORIZONTAL ELLIPSIS}" + name.rpartition("/")[2][-_LONGEST_NAME:]


def line_chart(
    figure: Figure, curves: Sequence[tuple[str, Any, Any]], axes: Axes | None = None, **style: Any
) -> Axes:
    """A line for each named pair of coordinates, with the legend above them."""
    curves = curves[:MOST_SHOWN]
    axes = axes or figure.subplots()
    handles = []
    for own, (_, x, y) in zip(looks([name for name, _, _ in curves]), curves, strict=True):
        options: dict[str, Any] = {"markevery": 1 + len(x) // 40} | own | style
        handles += axes.plot(x, y, **UNCLIPPED, **options)
    if handles and not figure.legends:
        names = [short_name(name) for name, _, _ in curves]
        columns = min(4, 80 // (8 + max(map(len, names))))
        figure.set_figheight(3.3 + 0.2 * len(curves) / columns)
        figure.legend(handles, names, loc="outside upper center", ncols=columns)
    axes.grid()
    return axes
