"""What the episodes of a tournament say: each bot's scores, with intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import BotRun, Contender
from botbench.experiments.results.statistics import Estimate, mean, median, share


def _island_share(run: BotRun) -> float | None:
    if run.islands is None or not run.reachable_islands:
        return None
    return run.islands / run.reachable_islands


MEASURES: dict[str, Callable[[BotRun], float | None]] = {
    "survived": lambda run: run.survived,
    "deaths": lambda run: run.deaths,
    "distance": lambda run: run.distance,
    "captures": lambda run: run.captures,
    "islands": lambda run: run.islands,
    "island_share": _island_share,
}


@dataclass(frozen=True)
class Score:
    by_seed: dict[int, float]
    mean: Estimate | None
    median: float | None


@dataclass(frozen=True)
class BotStanding:
    bot: Contender
    runs: list[BotRun]
    never_died: Estimate | None
    """The share of all episodes that it played to the end without a death."""
    scores: dict[str, Score]
    """For each of `MEASURES`, over the finished episodes to which it applies."""
    slowest_decision: float | None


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
    def measures(self) -> list[str]:
        """Those that apply to this kind of level."""
        return [name for name in MEASURES if any(s.scores[name].by_seed for s in self.standings)]


def summarise_tournament(
    kind: str, bots: Sequence[Contender], runs: Sequence[BotRun]
) -> Tournament:
    by_bot = grouped(sorted(runs, key=lambda run: run.seed), lambda run: run.bot)
    return Tournament(
        kind, [_standing(bot, by_bot[bot.name]) for bot in bots if bot.name in by_bot]
    )


def never_died(run: BotRun) -> bool:
    return run.finished and run.deaths == 0


def _standing(bot: Contender, runs: list[BotRun]) -> BotStanding:
    finished = [run for run in runs if run.finished]
    decisions = [run.slowest_decision for run in runs if run.slowest_decision is not None]
    return BotStanding(
        bot=bot,
        runs=runs,
        never_died=share(sum(map(never_died, runs)), len(runs)),
        scores={name: _score(finished, measure) for name, measure in MEASURES.items()},
        slowest_decision=max(decisions, default=None),
    )


def _score(runs: list[BotRun], measure: Callable[[BotRun], float | None]) -> Score:
    by_seed = {run.seed: value for run in runs if (value := measure(run)) is not None}
    values = list(by_seed.values())
    return Score(by_seed, mean(values), median(values))
