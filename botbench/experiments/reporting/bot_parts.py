"""The tables and charts of a tournament."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from botbench.experiments.reporting.charts import MOST_SHOWN, Chart, line_chart, look, short_name
from botbench.experiments.reporting.tables import Table, interval, pair_table
from botbench.experiments.results.columns import BOT_COLUMNS, YES_OR_NO, Column, percent
from botbench.experiments.results.records import Experiment
from botbench.experiments.results.scores import MEASURES, BotStanding, Tournament
from botbench.experiments.results.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def parts(tournament: Tournament, experiment: Experiment) -> list[Table | Chart]:
    return [
        score_table(tournament),
        Chart(
            "scores",
            "Mean scores with 95% intervals: Wilson's for a share, else Student's t.",
            partial(_scores_chart, tournament),
        ),
        Chart(
            "survival",
            "The share of episodes in which the bot has not yet died or failed.",
            partial(_survival_chart, tournament, experiment.conditions["seconds"]),
        ),
        bot_pair_table(tournament),
    ]


def bot_pair_table(tournament: Tournament) -> Table:
    runs = {each.bot.name: {run.seed: run for run in each.runs} for each in tournament.standings}
    return pair_table(runs, tournament.measures, "on the same levels.")


def score_table(tournament: Tournament) -> Table:
    """A column for each bot, since there are more scores than bots."""

    def row(title: str, cell: Callable[[BotStanding], str]) -> list[str]:
        return [title, *map(cell, tournament.standings)]

    def rows_of(column: Column) -> list[list[str]]:
        name, style = column.name, column.format
        if column not in MEASURES:
            return [row(column.heading, lambda bot: style(column.summarise(bot.runs)))]
        means = row(column.heading, lambda bot: interval(bot.scores[name].mean, style))
        medians = row("  median", lambda bot: style(bot.scores[name].median))
        return [means] if column.unit == YES_OR_NO else [means, medians]

    shown = [each for each in BOT_COLUMNS if each.summarise(tournament.runs) is not None]
    rows = [
        row("Finished", lambda bot: f"{sum(run.finished for run in bot.runs)}/{len(bot.runs)}"),
        *(line for column in shown for line in rows_of(column)),
    ]
    return Table(
        "Mean scores with 95% intervals",
        row("", lambda standing: standing.bot.name),
        rows,
        "An episode that did not finish has no scores, and counts against never dying.",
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
    axes.set_xlim(0, 1 if column.limit([]) == 1 else 1.05 * highest or 1)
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
