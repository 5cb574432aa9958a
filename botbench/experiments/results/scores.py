"""What the episodes of a tournament say: each bot's rank, score and measures, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

from botbench.experiments.results.columns import BOT_COLUMNS, Column, mean
from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import BotRun, Contender
from botbench.experiments.results.statistics import Estimate, median

MEASURES = [column for column in BOT_COLUMNS if column.summary is mean]
SCORE = BotRun.columns["score"]


@dataclass(frozen=True)
class Score:
    mean: Estimate | None
    median: float | None


@dataclass(frozen=True)
class BotStanding:
    """One bot's place in a tournament, with its episodes."""

    bot: Contender
    runs: list[BotRun]
    rank: int | None
    """Equal scores share one. None if it lacks the seeds on which the others are ranked."""
    score: Estimate | None
    """The mean score on those seeds."""
    scores: dict[str, Score]
    """For each of `MEASURES`, over the finished episodes to which it applies."""

    @property
    def never_died(self) -> Estimate | None:
        """The share of all episodes that it played to the end without a death."""
        return self.scores["never_died"].mean


@dataclass(frozen=True)
class Tournament:
    """Bots on one kind of level. The `standings` are in the order of rank."""

    kind: str
    standings: list[BotStanding]
    seeds: list[int]
    """Those on which the bots are ranked."""
    report: Path | None = None
    chart: Path | None = None

    @property
    def runs(self) -> list[BotRun]:
        return [run for standing in self.standings for run in standing.runs]

    @property
    def measures(self) -> list[Column]:
        """Those that apply to this kind of level, with the score first."""
        applying = (column for column in MEASURES if column.values(self.runs))
        return sorted(applying, key=lambda column: column is not SCORE)


def summarise_tournament(
    kind: str, bots: Sequence[Contender], runs: Sequence[BotRun]
) -> Tournament:
    by_bot = grouped(sorted(runs, key=lambda run: run.seed), lambda run: run.bot)
    scored = {
        name: {run.seed: run for run in own if run.score is not None}
        for name, own in by_bot.items()
    }
    seeds = _common_seeds([frozenset(own) for own in scored.values()])
    scores = {
        name: estimate
        for name, own in scored.items()
        if seeds <= own.keys() and (estimate := SCORE.estimate([own[s] for s in sorted(seeds)]))
    }
    standings = []
    for bot in (bot for bot in bots if bot.name in by_bot):
        own, score = by_bot[bot.name], scores.get(bot.name)
        rank = 1 + sum(other.value > score.value for other in scores.values()) if score else None
        measures = {c.name: Score(c.estimate(own), median(c.values(own))) for c in MEASURES}
        standings.append(BotStanding(bot, own, rank, score, measures))
    return Tournament(kind, sorted(standings, key=lambda each: each.rank or inf), sorted(seeds))


def _common_seeds(played: list[frozenset[int]]) -> frozenset[int]:
    """Bots may have come from several commands. These are seeds that most of them have played."""
    choices = {*played, frozenset.intersection(*played)} if played else set()
    return max(
        filter(None, choices),
        key=lambda seeds: (sum(seeds <= own for own in played), len(seeds), min(seeds)),
        default=frozenset(),
    )
