"""The tables and charts of a tournament."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from botbench.core.level_kinds import LEVEL_KINDS
from botbench.experiments.reporting.charts import MOST_SHOWN, Chart, line_chart, look, short_name
from botbench.experiments.reporting.tables import Table, interval, pair_table
from botbench.experiments.results.columns import (
    BOT_COLUMNS,
    NOTHING,
    YES_OR_NO,
    Cell,
    Column,
    percent,
)
from botbench.experiments.results.records import BotRun, Experiment
from botbench.experiments.results.scores import MEASURES, BotStanding, Tournament
from botbench.experiments.results.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COUNTED = {
    "survived": "the seconds that the first life outlasts standing still",
    "islands": "the islands reached after the first",
    "captures": "captures",
}


def parts(tournament: Tournament, experiment: Experiment) -> list[Table | Chart]:
    return [
        ranking_table(tournament),
        Chart(
            "scores",
            "Mean scores with 95% intervals: Clopper and Pearson's for a share, else Student's t.",
            partial(_scores_chart, tournament),
        ),
        Chart(
            "survival",
            "The share of episodes in which the bot has not yet died or failed.",
            partial(_survival_chart, tournament, experiment.conditions["seconds"]),
        ),
        measure_table(tournament),
        bot_pair_table(tournament),
    ]


def bot_pair_table(tournament: Tournament) -> Table:
    runs = {each.bot.name: {run.seed: run for run in each.runs} for each in tournament.standings}
    return pair_table(runs, tournament.measures, "on the same levels.")


def ranking_table(tournament: Tournament) -> Table:
    counted = LEVEL_KINDS[tournament.kind].score
    shown = [BotRun.columns[name] for name in (counted, "deaths")]
    rows = [
        [
            str(each.rank or NOTHING),
            each.bot.name,
            interval(each.score, _points),
            f"{sum(run.finished for run in each.runs)}/{len(each.runs)}",
            *(column.format(column.summarise(each.runs)) for column in shown),
        ]
        for each in tournament.standings
    ]
    note = (
        f"The score counts {_COUNTED[counted]}, plus less than 1 for ground covered. A bot that "
        "never moves scores 0, and an episode that fails -1. Means, with a 95% interval."
    )
    if not all(each.rank for each in tournament.standings):
        note += " A bot with no rank has no stored score on these seeds."
    return Table(
        f"Ranking: {tournament.kind}, {len(tournament.seeds):,} seeds",
        ["Rank", "Bot", "Score", "Finished", *(column.heading for column in shown)],
        rows,
        note,
    )


def _points(score: float) -> str:
    """With the fraction, since it breaks ties."""
    return Cell(f"{score:.2g}" if 0 < abs(score) < 0.1 else f"{score:.2f}", score)


def measure_table(tournament: Tournament) -> Table:
    def cell(column: Column, standing: BotStanding) -> str:
        if column not in MEASURES:
            return column.format(column.summarise(standing.runs))
        score = standing.scores[column.name]
        middle = "" if column.unit == YES_OR_NO else f"; {column.format(score.median)}"
        return interval(score.mean, column.format) + (middle if score.mean else "")

    shown = [each for each in BOT_COLUMNS if each.summarise(tournament.runs) is not None]
    return Table(
        "Measures",
        ["Bot", *(column.heading for column in shown)],
        [[each.bot.name, *(cell(c, each) for c in shown)] for each in tournament.standings],
        "The mean, its 95% interval and the median. An episode that did not finish counts only in "
        "the score and against never dying.",
    )


def _scores_chart(tournament: Tournament, figure: Figure) -> None:
    bots, measures = tournament.standings[:MOST_SHOWN], tournament.measures
    rows = (len(measures) + 1) // 2
    figure.set_figheight(rows * (0.9 + 0.25 * len(bots)))
    for index, column in enumerate(measures):
        axes = figure.add_subplot(rows, 2, index + 1)
        _intervals(axes, [bot.scores[column.name].mean for bot in bots], column)
        axes.set_title(column.heading, loc="left", fontsize="medium", fontweight="bold", pad=8)
        names = [short_name(bot.bot.name) if index % 2 == 0 else "" for bot in bots]
        axes.set_yticks(range(len(bots)), names)


def _intervals(axes: Axes, estimates: list[Estimate | None], column: Column) -> None:
    for rank, estimate in enumerate(estimates):
        if estimate:
            axes.plot(estimate.value, rank, **look(rank), clip_on=False)
            if estimate.low is not None and estimate.high is not None:
                axes.hlines(rank, estimate.low, estimate.high, color=look(rank)["color"])
    highest = max((each.high or each.value for each in estimates if each), default=0)
    lowest = min((each.low or each.value for each in estimates if each), default=0)
    axes.set_xlim(min(lowest, 0), 1 if column.limit([]) == 1 else 1.05 * highest or 1)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.locator_params("x", nbins=4)
    axes.xaxis.set_major_formatter(lambda value, _: column.format(value))
    axes.grid(axis="x")


def _survival_chart(tournament: Tournament, end: float, figure: Figure) -> None:
    curves = []
    for standing in tournament.standings:
        falls = np.sort([run.survived or 0 for run in standing.runs if not run.never_died])
        alive = 1 - np.arange(len(falls) + 1) / len(standing.runs)
        curves.append((standing.bot.name, [0, *falls, end], [*alive, alive[-1]]))
    axes = line_chart(figure, curves, drawstyle="steps-post")
    axes.set(xlim=(0, end), ylim=(0, 1), xlabel="Time (s)", ylabel="Episodes with no death so far")
    axes.yaxis.set_major_formatter(lambda share, _: percent(share))
