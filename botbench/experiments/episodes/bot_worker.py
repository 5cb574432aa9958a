"""Episodes in a supervised worker, where a bot's fault ends only its own game."""

import time
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, Self

from botbench.bots.loading import find_bot, short_name
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS, THINKING_SECONDS
from botbench.experiments.episodes.bot_host import JOURNAL, Request, host_bots
from botbench.experiments.episodes.outcome import Outcome, measures, write_episode
from botbench.formats.files import AnyPath
from botbench.planning.budget import COMPILE_SECONDS
from botbench.planning.host import Fault
from botbench.planning.plugins import as_list
from botbench.planning.registry import resolve
from botbench.sim.journal import NOBODY, Journal, row_count, shared_journal
from botbench.sim.observer import check_interval, file_stems
from botbench.supervisor.worker import DEFAULT_MEMORY_MB, Worker, WorkerDied

PATIENCE_SECONDS = 10 * THINKING_SECONDS
MAX_SECONDS = 24 * 3600
MAX_BOTS = 32
MAX_ROWS = 2_000_000
_POLL_SECONDS = 0.1


class BotWorker:
    """One bot, or a list of bots that play together, in a process that is kept between episodes.

    A bot that spends `patience` seconds on one call is taken to hang.
    """

    def __init__(
        self,
        bot: Any,
        solver: Any = "auto",
        memory_mb: int = DEFAULT_MEMORY_MB,
        core: int | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.bots = tuple(map(find_bot, as_list(bot)))
        if not 1 <= len(self.bots) <= MAX_BOTS:
            raise InputError(f"an episode takes from 1 to {MAX_BOTS} bots, not {len(self.bots)}")
        if not patience > 0:
            raise InputError(f"the patience must be above 0 seconds, not {patience:g}")
        self._solver, self._patience = resolve(solver), patience
        self._limits: dict[str, Any] = {"memory_mb": memory_mb, "core": core}
        self._worker: Worker | None = self._start()

    def play(
        self, level: Level, seconds: float | None = None, seed: int = 0, out: AnyPath | None = None
    ) -> Outcome:
        """The first bot's outcome."""
        return self.play_all(level, seconds, seed, out)[0]

    def play_all(
        self,
        level: Level,
        seconds: float | None = None,
        seed: int = 0,
        out: AnyPath | None = None,
        interval: float = DECISION_SECONDS,
    ) -> list[Outcome]:
        seconds = LEVEL_KINDS[level.kind].seconds if seconds is None else seconds
        rows = check_episode(seconds, interval, len(self.bots))
        request = Request(self.bots, level, seconds, interval, seed, out is not None, {})
        try:
            outcomes = self._outcomes(request, rows)
        except KeyboardInterrupt:
            self.close()
            raise
        if out is not None:
            names = file_stems(map(short_name, self.bots))
            write_episode(level, dict(zip(names, outcomes, strict=True)), interval, out)
        return outcomes

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> Worker:
        return Worker(host_bots, self._solver, **self._limits)

    def _outcomes(self, request: Request, rows: int) -> list[Outcome]:
        """A bot that takes the worker down takes the others' game with it.

        Episodes repeat exactly, so theirs is played again, with that bot leaving just before.
        """
        faults: dict[int, Fault] = {}
        while True:
            worker = self._worker = self._worker or self._start()
            worker.folder.mkdir(0o700, exist_ok=True)  # It is gone if the worker died while idle.
            with shared_journal(worker.folder / JOURNAL, rows) as journal:
                worker.clear_output()
                worker.send(request)
                plans = self._supervise(worker, journal, faults)
                trails = [journal.rows_of(number) for number in range(len(self.bots))]
            if plans is None:
                self.close()
            if plans is not None or len(faults) == len(self.bots):
                break
            exits = {number: trails[number]["time"].max(initial=-inf) for number in faults}
            request = replace(request, exits=exits)
        reachable = _reachable(request.level)
        outcomes = []
        for number, (bot, trail) in enumerate(zip(self.bots, trails, strict=True)):
            facts = measures(request.level, trail, reachable)
            if number in faults:
                status, message = faults[number]
                when = f"at {trail['time'][-1]:g} s" if len(trail) else "while loading"
                facts |= {"status": status, "message": f"{when}: {message}"}
            facts |= {"plans": (plans or {}).get(number, []), "output": worker.output}
            outcomes.append(Outcome(bot.name, request.seed, request.seconds, **facts))
        return outcomes

    def _supervise(self, worker: Worker, journal: Journal, faults: dict[int, Fault]) -> Any:
        """The worker's answer, or None if it is lost. Faults are noted either way."""
        try:
            while (reply := self._receive(worker, journal))[0] == "fault":
                faults.setdefault(*reply[1])
        except WorkerDied as death:
            worker.kill()
            culprit = journal.head()[1]
            blameless = culprit == NOBODY or culprit in faults
            for number in range(len(self.bots)) if blameless else [culprit]:
                faults.setdefault(number, Fault(death.status, death.reason))
            return None
        if reply[0] == "bad_input":
            raise InputError(reply[1])
        return reply[1]

    def _receive(self, worker: Worker, journal: Journal) -> tuple[str, Any]:
        """Wait for as long as the journal shows signs of life."""
        head, since = journal.head(), time.monotonic()
        while True:
            with suppress(TimeoutError):
                return worker.receive(_POLL_SECONDS)
            if journal.head() != head:
                head, since = journal.head(), time.monotonic()
            limit = COMPILE_SECONDS if head[1] == NOBODY else self._patience
            if time.monotonic() - since > limit:
                raise WorkerDied("timeout", f"gave no answer for {limit:g} s and was stopped")


def check_episode(seconds: float, interval: float = DECISION_SECONDS, bots: int = 1) -> int:
    """Refuse what is past the limits, and return how many rows the journal needs."""
    check_interval(interval)
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"an episode lasts above 0 and up to {MAX_SECONDS:,} s, not {seconds:g}")
    rows = bots * row_count(seconds, interval)
    if rows > MAX_ROWS:
        raise InputError(
            f"{rows:,} samples is more than the limit of {MAX_ROWS:,}; "
            "use fewer seconds or bots, or a longer interval"
        )
    return rows


def _reachable(level: Level) -> int | None:
    if not len(level.islands):
        return None
    from botbench.sim.reach import reachable_islands

    return int(reachable_islands(level).sum())
