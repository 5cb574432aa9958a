"""The charts of a report, each as PNG for the page and PDF for a paper."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from botbench.core.files import replacing
from botbench.experiments.reporting.bot_tables import MEASURE_TITLES, measure_style
from botbench.experiments.reporting.solver_tables import deepest_text, ranked, size_unit
from botbench.experiments.reporting.tables import duration, percent
from botbench.experiments.results.comparison import Comparison, Standing, grouped
from botbench.experiments.results.records import Experiment
from botbench.experiments.results.scores import Tournament, never_died
from botbench.experiments.results.statistics import Estimate

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers do so in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "osD^vP<X>"
_WIDTH = 6.8
_MOST_SHOWN = 24
_LONGEST_NAME = 40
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


def _figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _look(rank: int) -> dict[str, Any]:
    return {"color": _COLOURS[rank % len(_COLOURS)], "marker": _MARKERS[rank % len(_MARKERS)]}


def _short(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(name) <= _LONGEST_NAME:
        return name
    return "\N{HORIZONTAL ELLIPSIS}" + name.rpartition("/")[2][-_LONGEST_NAME:]


def _lines(curves: Sequence[tuple[str, Any, Any]], **style: Any) -> tuple[Figure, Axes]:
    """A line for each named pair of coordinates, with the legend above them."""
    curves = curves[:_MOST_SHOWN]
    names = [_short(name) for name, _, _ in curves]
    columns = min(4, 80 // (8 + max(map(len, names), default=0)))
    figure = _figure(3.3 + 0.2 * len(curves) / columns)
    axes = figure.subplots()
    handles = [
        axes.plot(x, y, **_look(rank), markevery=1 + len(x) // 40, clip_on=False, **style)[0]
        for rank, (_, x, y) in enumerate(curves)
    ]
    if handles:
        figure.legend(handles, names, loc="outside upper center", ncols=columns)
    axes.grid()
    return figure, axes


def _size_axis(axes: Axes, comparison: Comparison, most_ticks: int = 14) -> None:
    sizes = sorted({run.size for run in comparison.runs})
    lowest = max(sizes[0], 1)
    axes.set_xscale("symlog", base=2, linthresh=lowest, linscale=0.5)
    ticks = _spaced(sizes, most_ticks)
    axes.set_xticks(ticks, [str(size) for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(sizes[0] / 1.2, lowest * 1.2 if len(sizes) == 1 else sizes[-1] * 1.2)
    axes.set_xlabel(f"Size ({size_unit(comparison.family)})")


def _spaced(sizes: list[int], most: int) -> list[int]:
    """Those sizes whose labels have room on a logarithmic axis."""
    least_ratio = (max(sizes[-1], 1) / max(sizes[0], 1)) ** (1 / most)
    kept = sizes[-1:]
    for size in reversed(sizes[:-1]):
        if size * least_ratio <= kept[-1]:
            kept.append(size)
    return kept


def _time_axis(axes: Axes, budget: float, label: str) -> None:
    times = [time for line in axes.lines for time in np.asarray(line.get_ydata()) if time > 0]
    axes.set_ylim(min([*times, budget / 10]) / 1.5, budget * 2)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.axhline(budget, color="#555555", linestyle=":", linewidth=1)
    axes.text(0.01, budget, "budget", transform=axes.get_yaxis_transform(), va="bottom")
    axes.set_ylabel(label)


def _deepest(comparison: Comparison, conditions: dict[str, Any]) -> Figure:
    standings = ranked(comparison)[:_MOST_SHOWN]
    figure = _figure(1.1 + 0.3 * len(standings))
    axes = figure.subplots()
    rows = range(len(standings))
    depths = [standing.deepest or 0 for standing in standings]
    proved = [standing.deepest_proved or 0 for standing in standings]
    bars = axes.barh(rows, depths, height=0.62, color="#a9cfe8", label="solved")
    axes.barh(rows, proved, height=0.62, color=_COLOURS[0], label="proved optimal")
    axes.bar_label(bars, [deepest_text(standing) for standing in standings], padding=4)
    axes.set_yticks(rows, [_short(standing.solver.name) for standing in standings])
    axes.invert_yaxis()
    _size_axis(axes, comparison, most_ticks=9)
    largest = max(1, *(run.size for run in comparison.runs))
    axes.set_xlim(0, largest * 1.3)
    unit, budget = size_unit(comparison.family), duration(conditions["budget"])
    axes.set_xlabel(f"Deepest size solved in {budget} ({unit}, {comparison.family})")
    axes.grid(axis="x")
    if standings:
        figure.legend(loc="outside upper right", ncols=2)
    return figure


def _by_size(
    comparison: Comparison, value: Callable[[Standing, list[Any]], Any]
) -> tuple[Figure, Axes]:
    curves = []
    for standing in ranked(comparison):
        rungs = grouped((run for run in standing.runs if run.solved), lambda run: run.size)
        values = [value(standing, runs) for runs in rungs.values()]
        curves.append((standing.solver.name, list(rungs), values))
    figure, axes = _lines(curves)
    _size_axis(axes, comparison)
    return figure, axes


def _time(comparison: Comparison, conditions: dict[str, Any]) -> Figure:
    figure, axes = _by_size(comparison, lambda _, runs: np.median([run.seconds for run in runs]))
    _time_axis(axes, conditions["budget"], "Median time of the solved runs")
    return figure


def _cost(comparison: Comparison, conditions: dict[str, Any]) -> Figure:
    figure, axes = _by_size(
        comparison, lambda standing, runs: np.mean([standing.gaps[r.size, r.seed] for r in runs])
    )
    axes.set_ylim(0, max(axes.get_ylim()[1] if axes.dataLim.ymax > 0 else 0, 0.01))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda gap, _: percent(gap)))
    axes.set_ylabel("Mean cost above the best known")
    return figure


def _cactus(comparison: Comparison, conditions: dict[str, Any]) -> Figure:
    curves = []
    for standing in ranked(comparison):
        times = np.sort([run.seconds for run in standing.runs if run.solved])
        curves.append((standing.solver.name, np.arange(1, len(times) + 1), times))
    figure, axes = _lines(curves)
    _time_axis(axes, conditions["budget"], "Time allowed for each instance")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.set_xlabel("Instances solved")
    return figure


def _scores(tournament: Tournament, conditions: dict[str, Any]) -> Figure:
    bots = tournament.standings[:_MOST_SHOWN]
    panels = [("Never died", percent, [bot.never_died for bot in bots])] + [
        (MEASURE_TITLES[name], measure_style(name), [bot.scores[name].mean for bot in bots])
        for name in tournament.measures
    ]
    rows = (len(panels) + 1) // 2
    figure = _figure(rows * (0.9 + 0.25 * len(bots)))
    for index, (title, style, estimates) in enumerate(panels):
        axes = figure.add_subplot(rows, 2, index + 1)
        _intervals(axes, estimates, style)
        axes.set_title(title, loc="left", fontsize="medium", fontweight="bold", pad=8)
        names = [_short(bot.bot.name) if index % 2 == 0 else "" for bot in bots]
        axes.set_yticks(range(len(bots)), names)
    return figure


def _intervals(axes: Axes, estimates: list[Estimate | None], style: Callable[[float], str]) -> None:
    for rank, estimate in enumerate(estimates):
        if estimate:
            axes.plot(estimate.value, rank, **_look(rank), clip_on=False)
            if estimate.low is not None and estimate.high is not None:
                axes.hlines(rank, estimate.low, estimate.high, color=_look(rank)["color"])
    highest = max((each.high or each.value for each in estimates if each), default=0)
    axes.set_xlim(0, 1 if style is percent else 1.05 * highest or 1)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: style(value)))
    axes.grid(axis="x")


def _survival(tournament: Tournament, conditions: dict[str, Any]) -> Figure:
    curves, end = [], conditions["seconds"]
    for standing in tournament.standings:
        falls = np.sort([run.survived or 0 for run in standing.runs if not never_died(run)])
        alive = 1 - np.arange(len(falls) + 1) / len(standing.runs)
        curves.append((standing.bot.name, [0, *falls, end], [*alive, alive[-1]]))
    figure, axes = _lines(curves, drawstyle="steps-post")
    axes.set(xlim=(0, end), ylim=(0, 1), xlabel="Time (s)", ylabel="Episodes with no death so far")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: percent(share)))
    return figure


_CHARTS: dict[str, Callable[[Any, dict[str, Any]], Figure]] = {
    "deepest": _deepest,
    "time": _time,
    "cactus": _cactus,
    "cost": _cost,
    "scores": _scores,
    "survival": _survival,
}
