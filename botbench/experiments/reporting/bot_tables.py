"""The tables of a tournament."""

from collections.abc import Callable

from botbench.experiments.reporting.tables import (
    Table,
    duration,
    interval,
    number,
    pair_table,
    percent,
    shown,
)
from botbench.experiments.results.scores import BotStanding, Tournament, never_died

MEASURE_TITLES = {
    "survived": "Survived (s)",
    "deaths": "Deaths",
    "distance": "Distance",
    "captures": "Captures",
    "islands": "Islands",
    "island_share": "Reachable islands visited",
}


def measure_style(measure: str) -> Callable[[float], str]:
    return percent if measure == "island_share" else number


def bot_pair_table(tournament: Tournament) -> Table:
    standings = {standing.bot.name: standing for standing in tournament.standings}
    alive = {
        name: {run.seed: float(never_died(run)) for run in standing.runs}
        for name, standing in standings.items()
    }
    columns = {"Never died": (percent, alive)} | {
        MEASURE_TITLES[measure]: (
            measure_style(measure),
            {name: standing.scores[measure].by_seed for name, standing in standings.items()},
        )
        for measure in tournament.measures
    }
    return pair_table(list(standings), columns, "on the same levels.")


def score_table(tournament: Tournament) -> Table:
    """A column for each bot, since there are more scores than bots."""

    def row(title: str, cell: Callable[[BotStanding], str]) -> list[str]:
        return [title, *map(cell, tournament.standings)]

    def score_rows(measure: str) -> list[list[str]]:
        style, title = measure_style(measure), MEASURE_TITLES[measure]
        return [
            row(title, lambda bot: interval(bot.scores[measure].mean, style)),
            row("  median", lambda bot: shown(bot.scores[measure].median, style)),
        ]

    rows = [
        row("Finished", lambda bot: f"{sum(run.finished for run in bot.runs)}/{len(bot.runs)}"),
        row("Never died", lambda bot: interval(bot.never_died, percent)),
        *(line for measure in tournament.measures for line in score_rows(measure)),
        row("Slowest decision", lambda bot: shown(bot.slowest_decision, duration)),
    ]
    return Table(
        "Mean scores with 95% intervals",
        row("", lambda standing: standing.bot.name),
        rows,
        "An episode that did not finish has no scores, and counts against never dying.",
    )
