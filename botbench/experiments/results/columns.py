"""The columns of results. Adding one here stores it, and shows it in JSON, CSV and the report."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from statistics import fmean as mean
from statistics import median
from typing import Any, Literal

from botbench.experiments.results import statistics

TIME, SHARE, YES_OR_NO = "time", "share", "yes or no"
"""Units that are written in a way of their own. Any other is put behind the title."""


def number(value: float) -> str:
    """Three significant digits, and every digit of a large number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 6) + 0:.3g}"


def percent(value: float) -> str:
    return f"{number(100 * value)}%"


def duration(seconds: float) -> str:
    return f"{number(seconds * 1000)} ms" if abs(seconds) < 0.9995 else f"{number(seconds)} s"


class Cell(str):
    """A value as a table shows it. A CSV file gets the `value` itself."""

    value: Any
    partly: bool
    """Whether it stands for a size that is only partly solved."""

    def __new__(cls, text: str, value: Any = None, partly: bool = False) -> "Cell":
        cell = super().__new__(cls, text)
        cell.value, cell.partly = value, partly
        return cell


NOTHING = Cell("-")
_FORMATS = {TIME: duration, SHARE: percent, YES_OR_NO: percent}


@dataclass(frozen=True)
class Column:
    """Its value is the attribute of that name on a solver's `Result` or a bot's `Outcome`."""

    name: str
    title: str
    unit: str = ""
    summary: Callable[[Sequence[float]], float] | None = None
    """How runs are summed up in tables. A `mean` also gets intervals. None keeps it out of them."""
    better: Literal["lower", "higher", None] = None
    _: KW_ONLY
    measure: Callable[[Any], Any] | None = None
    """Takes the value from the `Result` or `Outcome`, in place of an attribute."""
    derive: Callable[[Any], Any] | None = None
    """Takes it from the stored run instead, so that earlier runs have it too."""
    at_most: str | float = ""
    """The column or the number that it cannot exceed."""
    counts_failures: bool = False
    """Whether a mean takes in the runs that failed."""
    default: Any = None
    listed: bool = True
    """False keeps a long value out of JSON and CSV."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit not in ("", *_FORMATS) else self.title

    def format(self, value: float | None) -> str:
        return NOTHING if value is None else Cell(_FORMATS.get(self.unit, number)(value), value)

    def value(self, run: Any) -> Any:
        left_out = self.summary is mean and not self.counts_failures and run.failed
        return None if left_out else getattr(run, self.name)

    def values(self, runs: Iterable[Any]) -> list[float]:
        return [value for run in runs if (value := self.value(run)) is not None]

    def summarise(self, runs: Iterable[Any]) -> float | None:
        values = self.values(runs)
        return self.summary(values) if self.summary and values else None

    def limit(self, runs: Iterable[Any]) -> float:
        """The largest value that is possible in these runs."""
        if not isinstance(self.at_most, str):
            return self.at_most
        if self.at_most:
            return max((getattr(run, self.at_most) or math.inf for run in runs), default=math.inf)
        return 1 if self.unit in (SHARE, YES_OR_NO) else math.inf

    def estimate(self, runs: Sequence[Any]) -> statistics.Estimate | None:
        """The mean with its interval, which goes below zero only as far as a value does."""
        values = self.values(runs)
        if self.unit == YES_OR_NO:
            return statistics.share(int(sum(values)), len(values))
        return statistics.mean(values, min([0, *values]), self.limit(runs))


def _reported(name: str, title: str, unit: str = "") -> Column:
    """A number that a solver may put in its answer's `stats`."""

    def derive(run: Any) -> float | None:
        value = run.stats.get(name)
        return value if isinstance(value, int | float) and abs(value) < 1e30 else None

    return Column(name, title, unit, median, "lower", derive=derive)


def _output_of_failure(result: Any) -> str:
    return "" if result.solved else result.output


def _visited(run: Any) -> float | None:
    return run.islands / run.reachable_islands if run.reachable_islands else None


def _never_died(run: Any) -> bool:
    return run.finished and run.deaths == 0


SOLVER_COLUMNS = (
    Column("status", "Status"),
    Column("cost", "Cost", better="lower"),
    Column("bound", "Lower bound", better="higher"),
    Column("detours", "Detours"),
    Column("seconds", "Time", TIME, median, "lower", default=0.0),
    Column("prepare_seconds", "Preparing", TIME, default=0.0),
    Column("stats", "The solver's own figures", default={}),
    Column("message", "Message", default=""),
    Column("first_plan_seconds", "First plan", TIME, median, "lower"),
    Column("cpu_seconds", "CPU time", TIME, better="lower"),
    Column("peak_mb", "Peak", "MB", median, "lower"),
    Column("disturbed", "Disturbed", YES_OR_NO, default=False),
    _reported("encode_seconds", "Encoding", TIME),
    _reported("search_seconds", "Search", TIME),
    _reported("expansions", "Expansions"),
    Column("command", "Command that repeats a failed run", default=""),
    Column("improvements", "Time and cost of each better plan", default=(), listed=False),
    Column("plan", "Plan", listed=False),
    Column("output", "Output", measure=_output_of_failure, default="", listed=False),
)

BOT_COLUMNS = (
    Column("seconds", "Length", "s"),
    Column("survived", "Survived", "s", mean, "higher", at_most="seconds"),
    Column("deaths", "Deaths", "", mean, "lower"),
    Column("distance", "Distance", "", mean),
    Column("captures", "Captures", "", mean, "higher"),
    Column("islands", "Islands", "", mean, "higher", at_most="reachable_islands"),
    Column("reachable_islands", "Reachable islands"),
    Column("status", "Status"),
    Column("message", "Message", default=""),
    Column("island_share", "Reachable islands visited", SHARE, mean, "higher", derive=_visited),
    Column(
        "never_died",
        "Never died",
        YES_OR_NO,
        mean,
        "higher",
        derive=_never_died,
        counts_failures=True,
    ),
    Column("thinking_seconds", "Thinking", TIME),
    Column("slowest_decision", "Slowest decision", TIME, max, "lower"),
    Column("late_decisions", "Late decisions"),
    Column("score", "Score", "", mean, "higher", at_most="score_limit", counts_failures=True),
    Column("score_limit", "Highest possible score", listed=False),
    Column("respawns", "Respawns", "", mean),
    Column("replay", "Replay of the episode", default=""),
    Column("command", "Command that repeats a failed episode", default=""),
)
