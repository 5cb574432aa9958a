"""A solver's answer after the harness has checked and priced it."""

import math
import sys
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from botbench.core.check import Problem, check_plan
from botbench.core.errors import IllegalPlan
from botbench.planning.protocol import Answer, Status

_CLAIMS = [status for status in Status if not status.is_fault and status != Status.DISTURBED]
_BOUND_TOLERANCE = 1e-9
"""A bound may pass the cost by this share, since sums of floats depend on their order."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """A solver's answer, with its plan checked and priced, and the time that it took."""

    file: str | None = None
    solver: str = ""
    status: Status
    cost: float | None = None
    bound: float | None = None
    detours: int | None = None
    seconds: float = 0.0
    prepare_seconds: float = 0.0
    cpu_seconds: float | None = None
    peak_mb: float | None = None
    first_plan_seconds: float | None = None
    improvements: list[tuple[float, float]] = field(default_factory=list, repr=False)
    """The time and cost of each valid plan that was better than those before."""
    disturbed: bool = False
    """Whether other processes took the run's core."""
    stats: dict[str, Any] = field(default_factory=dict)
    plan: Any = field(default=None, repr=False)
    message: str = ""
    output: str = field(default="", repr=False)
    """The end of what the solver printed."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "status", Status(self.status))

    @property
    def solved(self) -> bool:
        return self.status.has_plan


def judge(problem: Problem, answer: Answer) -> Result:
    """Hold the answer against the problem. Anything false in it makes it `invalid`."""
    try:
        return _verified(problem, answer)
    except IllegalPlan as fault:
        return Result(status=Status.INVALID, message=str(fault), stats=answer.stats)


def _verified(problem: Problem, answer: Answer) -> Result:
    if answer.status not in _CLAIMS:
        raise IllegalPlan(f"the status {answer.status!r} is not one of {', '.join(_CLAIMS)}")
    status, bound = Status(answer.status), _finite(answer.bound)
    if answer.plan is None:
        if status.has_plan:
            raise IllegalPlan(f"the answer is {status} but has no plan")
        return Result(status=status, bound=bound, message=answer.message, stats=answer.stats)
    score = check_plan(problem, answer.plan)
    if status is Status.UNSOLVABLE:
        raise IllegalPlan("the answer is unsolvable, but the solver gave a valid plan")
    if bound is not None:
        if bound > score.cost * (1 + _BOUND_TOLERANCE):
            raise IllegalPlan(f"the bound {bound} is above the plan's own cost, {score.cost}")
        bound = min(bound, score.cost)
    return Result(
        status=status if status.has_plan else Status.FEASIBLE,
        cost=score.cost,
        bound=score.cost if status is Status.OPTIMAL else bound,
        detours=score.detours,
        plan=answer.plan,
        message=answer.message,
        stats=answer.stats,
    )


def _finite(bound: Any) -> float | None:
    is_number = isinstance(bound, Real)
    if bound is not None and not is_number:
        raise IllegalPlan(f"the bound {bound!r} is not a number")
    if bound is None or not abs(bound) <= sys.float_info.max:
        return None
    return math.floor(bound) if bound == math.floor(bound) else float(bound)
