"""Health in a unified-planning problem: as a number, or as levels for STRIPS engines."""

from collections.abc import Callable
from functools import partial
from typing import Any

from unified_planning.shortcuts import GE, LE, BoolType, RealType, UserType

from botbench.core.detour import DetourProblem
from botbench.pddl.parts import change_name, health_changes, health_levels, results

NewAction = Callable[..., Any]
"""Adds one more version of an action to the problem. Keywords are its parameters."""


class Number:
    def __init__(self, problem: Any, source: DetourProblem) -> None:
        self._most = source.max_health
        self._health = problem.add_fluent("health", RealType(), default_initial_value=source.health)

    def hurt(self, new_action: NewAction, damage: int) -> None:
        action = new_action()
        action.add_precondition(GE(self._health, damage + 1))
        action.add_decrease_effect(self._health, damage)

    def heal(self, new_action: NewAction, amount: int) -> None:
        in_full, top_up = new_action(), new_action()
        in_full.add_precondition(LE(self._health, self._most - amount))
        in_full.add_increase_effect(self._health, amount)
        top_up.add_precondition(GE(self._health, self._most - amount + 1))
        top_up.add_effect(self._health, self._most)


class Levels:
    """As in strips.pddl, an action announces a change of health and a `settle` applies it."""

    def __init__(self, problem: Any, source: DetourProblem, new_settle: NewAction) -> None:
        level, change = UserType("level"), UserType("change")
        numbers, changes = health_levels(source), health_changes(source)
        levels = {number: problem.add_object(f"h{number}", level) for number in numbers}
        self._changes = {n: problem.add_object(change_name(n), change) for n in changes}
        declare = partial(problem.add_fluent, typename=BoolType(), default_initial_value=False)
        health, self._settled = declare("health", now=level), declare("settled")
        self._pending = declare("pending", by=change)
        result = declare("result", old=level, by=change, new=level)
        for number, by in self._changes.items():
            for old, new in results(numbers, number):
                problem.set_initial_value(result(levels[old], by, levels[new]), True)
        problem.set_initial_value(health(levels[source.health]), True)
        problem.set_initial_value(self._settled, True)
        problem.add_goal(self._settled)

        settle = new_settle(old=level, by=change, new=level)
        settle.add_precondition(result(settle.old, settle.by, settle.new))
        _replace(settle, health(settle.old), health(settle.new))
        _replace(settle, self._pending(settle.by), self._settled)

    def hurt(self, new_action: NewAction, damage: int) -> None:
        self.heal(new_action, -damage)

    def heal(self, new_action: NewAction, amount: int) -> None:
        _replace(new_action(), self._settled, self._pending(self._changes[amount]))


def _replace(action: Any, old: Any, new: Any) -> None:
    action.add_precondition(old)
    action.add_effect(old, False)
    action.add_effect(new, True)
