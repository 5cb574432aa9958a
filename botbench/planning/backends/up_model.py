"""A detour problem built through unified-planning's API.

Several engines refuse a table with gaps, such as the damage between two nodes. So each edge and
each medkit is an action of its own, with its numbers written in.
"""

from collections.abc import Callable
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

from unified_planning.engines import PDDLPlanner
from unified_planning.shortcuts import (
    GE,
    LE,
    BoolType,
    InstantaneousAction,
    MinimizeActionCosts,
    Object,
    Problem,
    RealType,
    UserType,
)

from botbench.core.detour import DetourProblem, Step
from botbench.pddl import ENCODINGS
from botbench.pddl.parts import (
    BACK,
    OUT,
    Pile,
    change_name,
    health_changes,
    health_levels,
    legs,
    piles,
    results,
    useful_edges,
)
from botbench.planning.kinds import tiny_problem

_SETTLE = ["settle"]

NewAction = Callable[..., Any]
"""Adds one more version of an action to the problem. Keywords are its parameters."""


class _NumericHealth:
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


class _HealthLevels:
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


class _StripsProblem(Problem):
    @cached_property
    def initial_values(self) -> dict[Any, Any]:
        """Only the true atoms. Listing the false ones too takes the PDDL writer seconds."""
        return dict(self.explicit_initial_values)


class Model:
    def __init__(self, source: DetourProblem, encoding: str, engine: Any) -> None:
        self.source = source
        is_written = encoding != "numeric" and issubclass(engine, PDDLPlanner)
        self.problem = (_StripsProblem if is_written else Problem)("detours")
        self._atoms: dict[str, Any] = {}
        self._steps: dict[str, Step] = {}
        self._actions: list[tuple[InstantaneousAction, int]] = []
        self._health = (
            _NumericHealth(self.problem, source)
            if encoding == "numeric"
            else _HealthLevels(self.problem, source, partial(self._action, _SETTLE, 0, [], [], []))
        )
        stock = piles(source)
        self.problem.set_initial_value(self._at(source.start, legs(source)[0]), True)
        self.problem.add_goal(self._at(source.home, BACK))
        self._add_moves()
        for pile in stock:
            self._add_pile(pile)
        self._add_grab(stock)
        # `add_action` compares each new name with all earlier ones, which takes quadratic time.
        self.problem.actions.extend(action for action, _ in self._actions)
        if encoding != "strips-unit":
            self.problem.add_quality_metric(MinimizeActionCosts(dict(self._actions)))

    def steps(self, plan: Any) -> list[Step]:
        """Some engines give even a sequential plan times."""
        if hasattr(plan, "timed_actions"):
            instances = [entry[1] for entry in sorted(plan.timed_actions, key=itemgetter(0))]
        else:
            instances = plan.actions
        steps = (self._steps[instance.action.name] for instance in instances)
        return [step for step in steps if step != _SETTLE]

    def _add_moves(self) -> None:
        for number, origin, target, cost, damage in useful_edges(self.source):
            for leg in legs(self.source):
                here, there = self._at(origin, leg), self._at(target, leg)
                move = partial(self._action, ["move", number], cost, [here], [here], [there])
                if damage:
                    self._health.hurt(move, damage)
                else:
                    move()

    def _add_pile(self, pile: Pile) -> None:
        ready = [self._ready(medkit) for medkit in pile.medkits]
        for depth, medkit in enumerate(pile.medkits):
            top, beneath = ready[depth], ready[depth + 1 : depth + 2]
            if depth == pile.taken:
                self.problem.set_initial_value(top, True)
            for leg in legs(self.source):
                needs = [self._at(pile.node, leg), top]
                take = partial(self._action, ["take", medkit], 0, needs, [top], beneath)
                self._health.heal(take, pile.heal)

    def _add_grab(self, stock: list[Pile]) -> None:
        before, after = self._at(self.source.flag, OUT), self._at(self.source.flag, BACK)
        tops = [self._ready(pile.medkits[0]) for pile in stock]
        beneath = [self._ready(medkit) for pile in stock for medkit in pile.medkits[1:]]
        self._action(["grab"], 0, [before], [before, *beneath], [after, *tops])

    def _action(
        self, step: Step, cost: int, needs: list, deletes: list, adds: list, **parameters: Any
    ) -> InstantaneousAction:
        action = InstantaneousAction(f"{step[0]}_{len(self._steps)}", **parameters)
        for condition in needs:
            action.add_precondition(condition)
        for atoms, value in ((deletes, False), (adds, True)):
            for atom in atoms:
                action.add_effect(atom, value)
        self._steps[action.name] = step
        self._actions.append((action, cost))
        return action

    def _at(self, node: int, leg: str) -> Any:
        return self._atom("at_place", "place", f"n{node}_{leg}")

    def _ready(self, medkit: int) -> Any:
        return self._atom("ready", "medkit", f"m{medkit}")

    def _atom(self, predicate: str, kind: str, name: str) -> Any:
        if not self.problem.has_fluent(predicate):
            thing = UserType(kind)
            self.problem.add_fluent(predicate, BoolType(), default_initial_value=False, it=thing)
        if name not in self._atoms:
            thing = self.problem.add_object(Object(name, UserType(kind)))
            self._atoms[name] = self.problem.fluent(predicate)(thing)
        return self._atoms[name]


def supported_encoding(engine: Any, chosen: str | None) -> str | None:
    """The chosen encoding, or else the first, that the engine says it can solve."""
    sample = tiny_problem("detour")
    assert isinstance(sample, DetourProblem)
    for encoding in [chosen] if chosen else ENCODINGS:
        if engine.supports(Model(sample, encoding, engine).problem.kind):
            return encoding
    return None
