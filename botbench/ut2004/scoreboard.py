"""What the server, the client and the observer keep of each bot."""

from typing import NamedTuple

from botbench.core.errors import InputError
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS
from botbench.formats.files import AnyPath, check_folder
from botbench.sim.observer import Observer, Sample, check_interval


class BotSummary(NamedTuple):
    bot: str
    seconds: float
    survived: float
    """Until the first sample after its first death, or all of its seconds."""
    deaths: int
    distance: float
    captures: int | None
    islands: int | None


class BotLog:
    """One bot's samples, with time counted from the first."""

    def __init__(self, name: str, observer: Observer) -> None:
        self.name, self._observer = name, observer
        self._began: float | None = None
        self._first_death: float | None = None
        self.last: Sample | None = None

    def note(self, sample: Sample) -> None:
        if self._began is None:
            self._began = sample.time
        self.last = sample._replace(time=round(sample.time - self._began, 3))
        if sample.deaths and self._first_death is None:
            self._first_death = self.last.time
        self._observer.note(self.name, self.last)

    def score(self) -> BotSummary:
        assert self.last
        last, kind = self.last, LEVEL_KINDS[self._observer.kind]
        return BotSummary(
            bot=self.name,
            seconds=last.time,
            survived=last.time if self._first_death is None else self._first_death,
            deaths=last.deaths,
            distance=round(last.distance, 2),
            captures=last.score if kind.has_flags else None,
            islands=last.islands if kind.score == "islands" else None,
        )


class Scoreboard:
    def __init__(self, kind: str, interval: float = DECISION_SECONDS) -> None:
        self._observer = Observer(kind, interval)
        self._logs: dict[str, BotLog] = {}

    def log(self, wanted: str) -> BotLog:
        """Bots that share a name are kept apart by a number."""
        name, copy = wanted, 1
        while name in self._logs:
            copy += 1
            name = f"{wanted}-{copy}"
        self._logs[name] = BotLog(name, self._observer)
        return self._logs[name]

    def finish(self, out: AnyPath | None) -> list[BotSummary]:
        """Write each bot's table and chart, if there is a folder for them."""
        if out is not None:
            self._observer.write(out)
        return [log.score() for log in self._logs.values() if log.last]


def check_recording(seconds: float | None, out: AnyPath | None, interval: float = 1.0) -> None:
    check_interval(interval)
    check_folder(out)
    if seconds is not None and not seconds > 0:
        raise InputError(f"the seconds must be more than 0, not {seconds:g}")
