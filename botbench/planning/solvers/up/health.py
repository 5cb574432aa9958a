"""Health in a unified-planning problem: as a number, or as levels for STRIPS engines."""

from collections.abc import Callable
from typing import Any

from unified_planning.shortcuts import GE, LE, BoolType, Object, RealType, UserType

from botbench.core.detour import DetourProblem
from botbench.pddl.parts import change_name, health_levels, results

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
    def __init__(self, problem: Any, source: DetourProblem) -> None:
        self._problem, self._range, self._type = problem, health_levels(source), UserType("level")
        self._levels = {level: Object(f"h{level}", self._type) for level in self._range}
        problem.add_objects(self._levels.values())
        self._health = self._fluent("health", level=self._type)
        problem.set_initial_value(self._health(self._levels[source.health]), True)
        self._tables: dict[int, Any] = {}

    def hurt(self, new_action: NewAction, damage: int) -> None:
        self.heal(new_action, -damage)

    def heal(self, new_action: NewAction, amount: int) -> None:
        action = new_action(old=self._type, new=self._type)
        action.add_precondition(self._health(action.old))
        action.add_precondition(self._table(amount)(action.old, action.new))
        action.add_effect(self._health(action.old), False)
        action.add_effect(self._health(action.new), True)

    def _table(self, change: int) -> Any:
        if change not in self._tables:
            name = change_name(change)
            table = self._tables[change] = self._fluent(name, old=self._type, new=self._type)
            for old, new in results(self._range, change):
                self._problem.set_initial_value(table(self._levels[old], self._levels[new]), True)
        return self._tables[change]

    def _fluent(self, name: str, **parameters: Any) -> Any:
        return self._problem.add_fluent(name, BoolType(), default_initial_value=False, **parameters)
