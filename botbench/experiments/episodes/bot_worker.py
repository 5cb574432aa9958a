"""Episodes in a supervised worker, where a bot's fault ends only its own game."""

import os
import signal
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, Self

from botbench.bots.loading import find_bots, short_name
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS, THINKING_SECONDS
from botbench.experiments.episodes import bot_host
from botbench.experiments.episodes.bot_host import BotFault, EpisodeHost, Played, Request
from botbench.experiments.episodes.outcome import Outcome, measure, write_episode
from botbench.formats.files import AnyPath
from botbench.planning.budget import COMPILE_SECONDS
from botbench.planning.registry import resolve
from botbench.sim.journal import NOBODY, Journal, journal_bytes, row_count, shared_journal
from botbench.sim.observer import check_interval, file_stems
from botbench.supervisor.worker import DEFAULT_MEMORY_MB, Worker, WorkerDied

PATIENCE_SECONDS = 10 * THINKING_SECONDS
MAX_SECONDS = 24 * 3600
MAX_BOTS = 32
MAX_ROWS = 2_000_000
MAX_OUTPUT_BYTES = 10 * 2**20
"""Of one bot in one episode. Of more than that, the start and the last `_END_BYTES` are kept."""
_END_BYTES = 2**16
_POLL_SECONDS = 0.1


class BotWorker:
    """One bot, or a list of bots that play together, in a process that is kept between episodes.

    A bot that spends `patience` seconds on one call is taken to hang. With `debug` the bots play
    in this process instead, with no limits.
    """

    def __init__(
        self,
        bot: Any,
        solver: Any = "auto",
        memory_mb: int = DEFAULT_MEMORY_MB,
        core: int | None = None,
        patience: float = PATIENCE_SECONDS,
        debug: bool = False,
    ) -> None:
        if not patience > 0:
            raise InputError(f"the patience must be above 0 seconds, not {patience:g}")
        self.enter(bot, solver)
        self._patience, self._debug = inf if debug else patience, debug
        self._limits: dict[str, Any] = {"memory_mb": memory_mb, "core": core}
        self._last = Played({}, (), ())
        self._worker = None if debug else Worker(bot_host.host_bots, **self._limits)

    def enter(self, bot: Any, solver: Any, strict: bool = True) -> None:
        """Choose who plays from now on. If `strict`, a lone bot that cannot be read is an error."""
        self.bots = tuple(find_bots(bot))
        if not 1 <= len(self.bots) <= MAX_BOTS:
            raise InputError(f"an episode takes from 1 to {MAX_BOTS} bots, not {len(self.bots)}")
        is_strict = strict and len(self.bots) == 1
        self._blank = Request(self.bots, resolve(solver), None, is_strict=is_strict)

    def check(self) -> None:
        """Refuse a wrong class or option. Any other fault is left to the bots' episodes."""
        with ExitStack() as stack:
            self._attempt(self._blank, 0, {}, stack)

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
        record_plans: bool = False,
    ) -> list[Outcome]:
        seconds = LEVEL_KINDS[level.kind].seconds if seconds is None else seconds
        rows = check_episode(seconds, interval, len(self.bots))
        request = replace(
            self._blank,
            level=level,
            seconds=seconds,
            interval=interval,
            seed=seed,
            patience=self._patience,
            record_plans=record_plans or out is not None,
        )
        try:
            outcomes = (_play_here if self._debug else self._play_there)(request, rows)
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

    def _play_there(self, request: Request, rows: int) -> list[Outcome]:
        """A bot that takes the process down takes the others' game with it.

        Episodes repeat exactly, so theirs is played again, with that bot leaving just before.
        """
        faults: dict[int, BotFault] = {}
        outcomes: dict[int, Outcome] = {}
        while len(outcomes) < len(self.bots):
            with ExitStack() as stack:
                journal, outputs, played = self._attempt(request, rows, faults, stack)
                for number in set(range(len(self.bots)) if played else faults) - set(outcomes):
                    outcome = _outcome(request, number, journal, faults, played)
                    outcomes[number] = replace(outcome, output=outputs[number].text())
            exits = {n: each.trail["time"].max(initial=-inf) for n, each in outcomes.items()}
            request = replace(request, exits=exits)
        return [outcomes[number] for number in sorted(outcomes)]

    def _attempt(
        self, request: Request, rows: int, faults: dict[int, BotFault], stack: ExitStack
    ) -> tuple[Journal, list["_Output"], Played | None]:
        """What is left of an episode, until the stack closes. Faults are noted as they come."""
        worker = self._worker = self._worker or Worker(bot_host.host_bots, **self._limits)
        worker.folder.mkdir(0o700, exist_ok=True)  # It is gone if the worker died while idle.
        if request.has_users_code and not bot_host.CAN_FORK:
            stack.callback(self.close)
        journal = stack.enter_context(shared_journal(worker.folder / bot_host.JOURNAL, rows))
        paths = (worker.folder / bot_host.OUTPUT.format(n) for n in range(len(self.bots)))
        outputs = [stack.enter_context(closing(_Output(path))) for path in paths]
        worker.send(replace(request, modules=self._last.modules, kinds=self._last.kinds))
        answers: dict[str, Any] = {}
        try:
            while "done" not in answers:
                word, content = self._receive(worker, journal, outputs, answers.get("process"))
                answers[word] = content
                if word == "fault":
                    faults.setdefault(*content)
            if "bad_input" in answers:
                raise InputError(answers["bad_input"])
            if "played" in answers:
                self._last = answers["played"]
                return journal, outputs, self._last
            fault = BotFault("crashed", _how_it_ended(answers["done"]))
        except WorkerDied as death:
            worker.kill()
            stack.callback(self.close)
            fault = BotFault(death.status, death.reason)
        culprit = journal.head()[1]
        blameless = culprit == NOBODY or culprit in faults
        for number in range(len(self.bots)) if blameless else [culprit]:
            faults.setdefault(number, fault)
        return journal, outputs, None

    def _receive(
        self, worker: Worker, journal: Journal, outputs: list["_Output"], process: int | None
    ) -> tuple[str, Any]:
        """Wait for as long as the journal shows signs of life."""
        head, since = journal.head(), time.monotonic()
        while True:
            with suppress(TimeoutError):
                return worker.receive(_POLL_SECONDS)
            for output in outputs:
                output.trim()
            if journal.head() != head:
                head, since = journal.head(), time.monotonic()
            limit = COMPILE_SECONDS if head[1] == NOBODY else self._patience
            if time.monotonic() - since > limit:
                if process and bot_host.CAN_FORK:
                    with suppress(ProcessLookupError):
                        os.kill(process, signal.SIGUSR1)  # It prints where it hangs.
                    time.sleep(2 * _POLL_SECONDS)
                raise WorkerDied("timeout", f"gave no answer for {limit:g} s and was stopped")


class _Output:
    """The file to which a bot's standard output and error are appended."""

    def __init__(self, path: Path) -> None:
        self._file, self._end = path.open("w+b", buffering=0), b""

    def trim(self, overrun: int = 8) -> None:
        """What the bot writes just then is lost, so until it ends the file may be too long."""
        if (size := self._file.seek(0, os.SEEK_END)) > overrun * MAX_OUTPUT_BYTES:
            self._file.seek(max(size - _END_BYTES, MAX_OUTPUT_BYTES))
            self._end = (self._end + self._file.read(_END_BYTES))[-_END_BYTES:]
            self._file.truncate(MAX_OUTPUT_BYTES)

    def text(self) -> str:
        self.trim(overrun=1)
        self._file.seek(0)
        gap = f"\n[Past {MAX_OUTPUT_BYTES >> 20} MB of output, only the end is kept.]\n".encode()
        content = self._file.read() + (gap + self._end if self._end else b"")
        return content.decode(errors="replace")

    def close(self) -> None:
        self._file.close()


def _how_it_ended(code: int) -> str:
    if -code in list(signal.Signals):
        return f"killed by {signal.Signals(-code).name}"
    return f"exited with status {code}"


def _play_here(request: Request, rows: int) -> list[Outcome]:
    journal, faults = Journal(bytearray(journal_bytes(rows))), dict[int, BotFault]()
    with closing(EpisodeHost(lambda message: faults.setdefault(*message[1]), None)) as host:
        played = host.play(request, journal)
    return [_outcome(request, n, journal, faults, played) for n in range(len(request.bots))]


def _outcome(
    request: Request,
    number: int,
    journal: Journal,
    faults: dict[int, BotFault],
    played: Played | None,
) -> Outcome:
    assert request.level
    trail, plans = journal.rows_of(number), played.plans.get(number, []) if played else []
    blank = Outcome(request.bots[number].name, request.seed, request.seconds, plans=plans)
    if fault := faults.get(number):
        when = f"at {trail['time'][-1]:g} s" if len(trail) else "while loading"
        message = f"{when}: {fault.message}"
        blank = replace(blank, status=fault.status, message=message, traceback=fault.traceback)
    return measure(blank, request.level, trail, journal.events_of(number))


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
