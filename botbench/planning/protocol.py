"""What a solver is given and what it gives back."""

import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Protocol

WORK_PER_SECOND = 1_000_000
"""Our solvers scale their work so that one unit takes about a microsecond."""


class Status(StrEnum):
    """How a solver's run ended. A member equals its name in lower case, such as `"optimal"`."""

    OPTIMAL = auto()
    FEASIBLE = auto()
    UNSOLVABLE = auto()
    TIMEOUT = auto()
    GAVE_UP = auto()
    UNSUPPORTED = auto()
    UNAVAILABLE = auto()
    INVALID = auto()
    CRASHED = auto()
    OUT_OF_MEMORY = auto()
    DISTURBED = auto()

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def has_plan(self) -> bool:
        return self in (Status.OPTIMAL, Status.FEASIBLE)

    @property
    def is_proof(self) -> bool:
        return self in (Status.OPTIMAL, Status.UNSOLVABLE)

    @property
    def is_fault(self) -> bool:
        """The solver failed. Only the harness assigns these statuses, and `disturbed`."""
        return self in (Status.UNAVAILABLE, Status.INVALID, Status.CRASHED, Status.OUT_OF_MEMORY)


class Scope(StrEnum):
    """How much a solver was told about our problems."""

    GENERAL = auto()
    """A general planner, as it comes, on the exported problem."""
    TUNED = auto()
    """A general tool with a model, an encoding or settings chosen for the problem."""
    SPECIALISED = auto()
    """Written for the problem."""


@dataclass(frozen=True)
class Answer:
    """What a solver returns: a status that it claims, and its plan and lower bound, if any.

    `stats` may hold any JSON values.
    """

    status: str
    plan: Any = None
    bound: float | None = None
    message: str = ""
    stats: dict[str, Any] = field(default_factory=dict)


class Deadline:
    """When to stop: after `seconds`, after `work` units, or at whichever comes first.

    A run that only its work limit stops gives the same answer on any machine.
    """

    def __init__(
        self,
        seconds: float = math.inf,
        work: float = math.inf,
        on_offer: Callable[[Any, float | None], None] | None = None,
    ) -> None:
        self._end = time.perf_counter() + seconds
        self._on_offer = on_offer
        self.work_left = work

    def remaining(self) -> float:
        """Seconds left."""
        return max(0.0, self._end - time.perf_counter())

    def spend(self, work: float) -> None:
        self.work_left -= work

    def expired(self) -> bool:
        return self.work_left <= 0 or self.remaining() == 0

    def offer(self, plan: Any, bound: float | None = None) -> None:
        """Hand over the best plan so far, or None with a bound. It survives a kill."""
        if self._on_offer:
            self._on_offer(plan, bound)


class Solver(Protocol):
    """A class that solves the `kinds` of problem that it names. It needs no base class.

    Its options are constructor keywords. Optional members:
        version: a string that changes when results may.
        unavailable(): why it cannot run here and what to install, or None.
        warm_up(kind): compile or load what problems of that kind need, off the clock.
        proves_optimality: whether it can claim `optimal`.
        scope: "general" (the default), "tuned" or "specialised".
        specialised: if true, the same as the scope "specialised".
        honours_work: whether it stops by itself at a deadline's work limit.
    """

    @property
    def kinds(self) -> Collection[str]: ...

    def solve(self, problem: Any, deadline: Deadline, seed: int) -> Answer: ...
