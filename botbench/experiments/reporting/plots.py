"""The charts of a report, each as PNG for the page and PDF for a paper."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from botbench.experiments.reporting import bot_charts, solver_charts
from botbench.experiments.results.records import Experiment
from botbench.formats.files import replacing

_CHARTS: dict[str, Callable[[Any, dict[str, Any]], Figure]] = {
    "deepest": solver_charts.deepest_chart,
    "time": solver_charts.time_chart,
    "cactus": solver_charts.cactus_chart,
    "cost": solver_charts.cost_chart,
    "scores": bot_charts.scores_chart,
    "survival": bot_charts.survival_chart,
}
_STYLE: Any = {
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


def save_chart(chart: str, summary: Any, experiment: Experiment, png: Path, stamp: str) -> None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _CHARTS[chart](summary, experiment.conditions)
        with replacing(png.with_suffix(".pdf")) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
        figure.set_layout_engine("none")  # It is laid out already, which took half of the time.
        with replacing(png) as draft:
            figure.savefig(draft, dpi=200, metadata={"Comment": stamp})
