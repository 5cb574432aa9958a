"""What a solver is given and what it gives back."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

CLAIMS = ("optimal", "feasible", "unsolvable", "timeout", "gave_up", "unsupported")
"""The statuses that a solver may claim."""
SOLVED = ("optimal", "feasible")
"""The claims that come with a plan."""
FAULTS = ("unavailable", "invalid", "crashed", "out_of_memory")
"""The statuses that only the harness assigns."""

WORK_PER_SECOND = 1_000_000
"""Our solvers scale their work so that one unit takes about a microsecond."""


@dataclass(frozen=True)
class Answer:
    """`stats` may hold anything; `encode_seconds`, `search_seconds` and `expansions` are shown."""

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
    """No base class is needed. Options are constructor keywords.

    Optional members:
        version: a string that changes when results may.
        unavailable(): why it cannot run here and what to install, or None.
        warm_up(kind): compile or load what problems of that kind need, off the clock.
        proves_optimality: whether it can claim `optimal`.
        specialised: whether it was written for this problem, rather than being general.
        honours_work: whether it stops by itself at a deadline's work limit.
    """

    kinds: set[str]

    def solve(self, problem: Any, deadline: Deadline, seed: int) -> Answer: ...
