"""What every kind of problem has: a check that replays a plan and prices it."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from botbench.core.errors import IllegalPlan, InputError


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


def cheapest(problem: Problem, plans: Iterable[Any]) -> Any:
    """The cheapest valid plan, or else the first one's fault.

    A reader gives an error in the place of a plan that it could not read.
    """
    valid, faults = [], []
    for plan in plans:
        try:
            if isinstance(plan, Exception):
                raise plan
            valid.append((check_plan(problem, plan).cost, plan))
        except (IllegalPlan, InputError) as fault:
            faults.append(fault)
    if not valid:
        raise faults[0]
    return min(valid, key=lambda priced: priced[0])[1]


def is_list(value: Any) -> bool:
    return value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, list | tuple)


def checked_index(value: Any, count: int, noun: str) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or not 0 <= value < count:
        raise IllegalPlan(f"there is no {noun} {reprlib.repr(value)}")
    return int(value)
