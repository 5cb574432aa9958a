"""What every kind of problem has: a check that replays a plan and prices it."""

import reprlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from botbench.core.errors import IllegalPlan


@dataclass(frozen=True)
class PlanCost:
    cost: float
    detours: int | None = None


class Problem(ABC):
    """The base of the detour, tour and survival problems. `kind` says which it is."""

    kind: ClassVar[str]

    @abstractmethod
    def replay(self, steps: Any) -> PlanCost:
        """Price a list of steps, or raise `IllegalPlan` with its first fault."""


def check_plan(problem: Problem, plan: Any) -> PlanCost:
    """Every solver's answer passes through here, whatever it holds."""
    if not is_list(plan):
        raise IllegalPlan(f"a plan is a list, not {reprlib.repr(plan)}")
    return problem.replay(plan)


def is_list(value: Any) -> bool:
    return value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, list | tuple)


def checked_index(value: Any, count: int, noun: str) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or not 0 <= value < count:
        raise IllegalPlan(f"there is no {noun} {reprlib.repr(value)}")
    return int(value)
