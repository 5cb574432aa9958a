"""What the episodes of a tournament say: each bot's scores, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from botbench.experiments.results.columns import BOT_COLUMNS, Column, mean
from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import BotRun, Contender
from botbench.experiments.results.statistics import Estimate, median

MEASURES = [column for column in BOT_COLUMNS if column.summary is mean]


@dataclass(frozen=True)
class Score:
    mean: Estimate | None
    median: float | None


@dataclass(frozen=True)
class BotStanding:
    bot: Contender
    runs: list[BotRun]
    scores: dict[str, Score]
    """For each of `MEASURES`, over the finished episodes to which it applies."""

    @property
    def never_died(self) -> Estimate | None:
        """The share of all episodes that it played to the end without a death."""
        return self.scores["never_died"].mean


@dataclass(frozen=True)
class Tournament:
    kind: str
    standings: list[BotStanding]
    report: Path | None = None
    chart: Path | None = None

    @property
    def runs(self) -> list[BotRun]:
        return [run for standing in self.standings for run in standing.runs]

    @property
    def measures(self) -> list[Column]:
        """Those that apply to this kind of level."""
        return [column for column in MEASURES if column.values(self.runs)]


def summarise_tournament(
    kind: str, bots: Sequence[Contender], runs: Sequence[BotRun]
) -> Tournament:
    by_bot = grouped(sorted(runs, key=lambda run: run.seed), lambda run: run.bot)
    return Tournament(
        kind, [_standing(bot, by_bot[bot.name]) for bot in bots if bot.name in by_bot]
    )


def _standing(bot: Contender, runs: list[BotRun]) -> BotStanding:
    scores = {each.name: Score(each.estimate(runs), median(each.values(runs))) for each in MEASURES}
    return BotStanding(bot, runs, scores)
