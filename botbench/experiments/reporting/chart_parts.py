"""What the charts share: size, colours, names and legends."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers do so in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "osD^vP<X>"
_WIDTH = 6.8
MOST_SHOWN = 24
_LONGEST_NAME = 40


def new_figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def look(rank: int) -> dict[str, Any]:
    return {"color": COLOURS[rank % len(COLOURS)], "marker": _MARKERS[rank % len(_MARKERS)]}


def short_name(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(name) <= _LONGEST_NAME:
        return name
    return "\N{HORIZONTAL ELLIPSIS}" + name.rpartition("/")[2][-_LONGEST_NAME:]


def line_chart(curves: Sequence[tuple[str, Any, Any]], **style: Any) -> tuple[Figure, Axes]:
    """A line for each named pair of coordinates, with the legend above them."""
    curves = curves[:MOST_SHOWN]
    names = [short_name(name) for name, _, _ in curves]
    columns = min(4, 80 // (8 + max(map(len, names), default=0)))
    figure = new_figure(3.3 + 0.2 * len(curves) / columns)
    axes = figure.subplots()
    handles = [
        axes.plot(x, y, **look(rank), markevery=1 + len(x) // 40, clip_on=False, **style)[0]
        for rank, (_, x, y) in enumerate(curves)
    ]
    if handles:
        figure.legend(handles, names, loc="outside upper center", ncols=columns)
    axes.grid()
    return figure, axes
