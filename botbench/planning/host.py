"""A solver inside its worker. `budget.py` holds the other side of this conversation."""

import gc
import json
import multiprocessing
import os
import reprlib
import traceback
from collections import deque
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from botbench.core.errors import Failure, IllegalPlan, InputError
from botbench.planning.plugins import Plugin
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.registry import build
from botbench.supervisor.channel import Channel
from botbench.supervisor.processes import descendants, end_own_descendants

MESSAGE_LENGTH = 2000
_TRACEBACK_LENGTH = 4000

Reply = tuple[str, Any]
"""`done` with a value, or `bad_input` or a harness status with a message."""


class Fault(NamedTuple):
    status: str
    message: str


def fault_from(error: BaseException, own_file: Path | None) -> Fault:
    """A crash is placed in the plug-in's own file, if it passed through there."""
    if isinstance(error, IllegalPlan):
        return Fault("invalid", str(error))
    if isinstance(error, Failure):
        return Fault(getattr(error, "status", "crashed"), str(error))
    if isinstance(error, MemoryError):
        return Fault("out_of_memory", str(error) or "an allocation failed")
    if isinstance(error, ModuleNotFoundError):
        return Fault("unavailable", f"{error}; install the package that has it")
    frames = traceback.extract_tb(error.__traceback__)
    place = ([frame for frame in frames if Path(frame.filename) == own_file] or frames)[-1]
    cause = " ".join(f"{type(error).__name__}: {error}"[:MESSAGE_LENGTH].split()).removesuffix(":")
    return Fault("crashed", f"{cause} ({place.filename}, line {place.lineno})")


def host_solver(channel: Channel, spec: Plugin) -> None:
    host = _SolverHost(channel, spec)
    own_process = os.getpid()
    while True:
        request, *arguments = channel.receive()
        try:
            reply = getattr(host, request)(*arguments)
        except BaseException as error:
            if os.getpid() != own_process:  # A child that the solver forked is leaving.
                raise
            if not isinstance(error, Failure | IllegalPlan):
                # Not printed, since the reply could overtake it.
                channel.send(("traceback", traceback.format_exc()[-_TRACEBACK_LENGTH:]))
            reply = tuple(fault_from(error, spec.file))
        channel.send(reply)


class _SolverHost:
    def __init__(self, channel: Channel, spec: Plugin) -> None:
        self.channel = channel
        self.spec = spec
        self.solver: Any = None
        self.has_helpers = False

    def load(self) -> Reply:
        try:
            self.solver, info = build(self.spec)
        except InputError as error:
            return "bad_input", str(error)
        return "done", info

    def warm_up(self, kind: str) -> Reply:
        if hasattr(self.solver, "warm_up"):
            self.solver.warm_up(kind)
        self.has_helpers = bool(descendants(psutil.Process()))
        # Going through all that libraries such as Numba hold would pause a run past its deadline.
        gc.freeze()
        return "done", None

    def solve(self, problem: Any, seconds: float, work: float, seed: int) -> Reply:
        # The problem has arrived; the owner now starts the clock.
        self.channel.send(("done", None))
        self.channel.receive()
        try:
            answer = self.solver.solve(problem, Deadline(seconds, work, self.offer), seed)
        finally:
            self.end_strays()
        if not isinstance(answer, Answer):
            return "invalid", f"solve() must return an Answer, not {reprlib.repr(answer)}"
        status, bound, stats = from_json(_as_json([answer.status, answer.bound, answer.stats]))
        message = str(answer.message or "")[:MESSAGE_LENGTH]
        stats = stats if type(stats) is dict else {}
        return "done", Answer(status, _as_json(answer.plan), bound, message, stats)

    def offer(self, plan: Any, bound: float | None) -> None:
        self.channel.send(("offer", (_as_json(plan), from_json(_as_json(bound)))))

    def end_strays(self) -> None:
        """A server or a pool that the solver keeps for its next run ends only with the worker."""
        if not (self.has_helpers or multiprocessing.active_children()):
            end_own_descendants()


def _as_json(value: Any) -> str | None:
    """The owner cannot import a solver's own classes, and reads a plan only off the clock."""
    return None if value is None else json.dumps(value, default=_plain, skipkeys=True)


def from_json(text: str | None) -> Any:
    return None if text is None else json.loads(text, parse_constant=lambda _: None)


def _plain(part: Any) -> Any:
    if hasattr(part, "tolist"):
        return part.tolist()
    if isinstance(part, Real):
        return float(part)
    return list(part) if isinstance(part, range | deque | Iterator) else reprlib.repr(part)
