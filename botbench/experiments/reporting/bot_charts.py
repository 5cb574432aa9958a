"""The charts of a tournament."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from botbench.experiments.reporting.bot_tables import MEASURE_TITLES, measure_style
from botbench.experiments.reporting.chart_parts import (
    MOST_SHOWN,
    line_chart,
    look,
    new_figure,
    short_name,
)
from botbench.experiments.reporting.tables import percent
from botbench.experiments.results.scores import Tournament, never_died
from botbench.experiments.results.statistics import Estimate


def scores_chart(tournament: Tournament, conditions: dict[str, Any]) -> Figure:
    bots = tournament.standings[:MOST_SHOWN]
    panels = [("Never died", percent, [bot.never_died for bot in bots])] + [
        (MEASURE_TITLES[name], measure_style(name), [bot.scores[name].mean for bot in bots])
        for name in tournament.measures
    ]
    rows = (len(panels) + 1) // 2
    figure = new_figure(rows * (0.9 + 0.25 * len(bots)))
    for index, (title, style, estimates) in enumerate(panels):
        axes = figure.add_subplot(rows, 2, index + 1)
        _intervals(axes, estimates, style)
        axes.set_title(title, loc="left", fontsize="medium", fontweight="bold", pad=8)
        names = [short_name(bot.bot.name) if index % 2 == 0 else "" for bot in bots]
        axes.set_yticks(range(len(bots)), names)
    return figure


def _intervals(axes: Axes, estimates: list[Estimate | None], style: Callable[[float], str]) -> None:
    for rank, estimate in enumerate(estimates):
        if estimate:
            axes.plot(estimate.value, rank, **look(rank), clip_on=False)
            if estimate.low is not None and estimate.high is not None:
                axes.hlines(rank, estimate.low, estimate.high, color=look(rank)["color"])
    highest = max((each.high or each.value for each in estimates if each), default=0)
    axes.set_xlim(0, 1 if style is percent else 1.05 * highest or 1)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: style(value)))
    axes.grid(axis="x")


def survival_chart(tournament: Tournament, conditions: dict[str, Any]) -> Figure:
    curves, end = [], conditions["seconds"]
    for standing in tournament.standings:
        falls = np.sort([run.survived or 0 for run in standing.runs if not never_died(run)])
        alive = 1 - np.arange(len(falls) + 1) / len(standing.runs)
        curves.append((standing.bot.name, [0, *falls, end], [*alive, alive[-1]]))
    figure, axes = line_chart(curves, drawstyle="steps-post")
    axes.set(xlim=(0, end), ylim=(0, 1), xlabel="Time (s)", ylabel="Episodes with no death so far")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: percent(share)))
    return figure
