"""The chart that the thesis draws for each kind of level (its figures 7, 8 and 9)."""

import warnings
from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy import ndarray

from botbench.core.level_kinds import LEVEL_KINDS
from botbench.formats.files import AnyPath, replacing

LABELS = {
    "time": "Time (s)",
    "health": "Health",
    "deaths": "Deaths and respawns",
    "distance": "Distance (units)",
    "score": "Flags captured",
}


def draw_episode(kind: str, bot: str, columns: Mapping[str, ndarray], path: AnyPath) -> None:
    across, up = LEVEL_KINDS[kind].chart
    columns = {**columns, "deaths": columns["deaths"] + columns["respawns"]}  # As in the thesis.
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    # A dot marks the end, since a bot that neither scores nor dies draws no line at all.
    axes.plot(columns[across], columns[up], "o-", markevery=[-1], clip_on=False, zorder=3)
    axes.set_title(f"{bot} on {kind}", parse_math=False)
    for axis, name in ((axes.xaxis, across), (axes.yaxis, up)):
        axis.set_label_text(LABELS[name])
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlim(0, 1.02 * max(columns[across].max(), 1))
    axes.set_ylim(0, 1.05 * max(columns[up].max(), 1))
    axes.grid(alpha=0.3)
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, dpi=100)
