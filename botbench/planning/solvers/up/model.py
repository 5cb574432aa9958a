"""A detour problem built through unified-planning's API.

Its PDDL writer lists every atom that a fluent could form, and several engines refuse tables
with gaps. So fluents and actions here have no parameters: each edge is an action of its own.
"""

from typing import Any

from unified_planning.shortcuts import (
    GE,
    LE,
    BoolType,
    Fluent,
    InstantaneousAction,
    MinimizeActionCosts,
    Problem,
    RealType,
)

from botbench.core.detour import DetourProblem, Step
from botbench.pddl import ENCODINGS
from botbench.pddl.ground import ground
from botbench.pddl.parts import BACK, OUT, Pile, legs, piles, useful_edges
from botbench.pddl.plan_reader import read_plan
from botbench.planning.trial import tiny_problem


class Model:
    def __init__(self, source: DetourProblem, encoding: str) -> None:
        self.source = source
        self.problem = Problem("detours")
        self._facts: dict[Any, Any] = {}
        self._actions: dict[str, tuple[InstantaneousAction, str, int]] = {}
        if encoding == "numeric":
            self._add_numeric()
        else:
            self._add_strips()
        # `add_action` compares each new name with all earlier ones, which takes quadratic time.
        self.problem.actions.extend(action for action, _, _ in self._actions.values())
        if encoding != "strips-unit":
            costs = {action: cost for action, _, cost in self._actions.values()}
            self.problem.add_quality_metric(MinimizeActionCosts(costs))

    def steps(self, plan: Any) -> list[Step]:
        actions = (
            plan.actions if hasattr(plan, "actions") else [a for _, a, _ in plan.timed_actions]
        )
        lines = (self._actions[instance.action.name][1] for instance in actions)
        return read_plan(self.source, "\n".join(lines))

    def _fact(self, *key: object) -> Any:
        if key not in self._facts:
            fluent = Fluent("_".join(map(str, key)), BoolType())
            self._facts[key] = self.problem.add_fluent(fluent, default_initial_value=False)()
        return self._facts[key]

    def _action(self, line: str, needs: list, deletes: list, adds: list, cost: int = 0) -> Any:
        """`line` is how the action reads in a plan file."""
        action = InstantaneousAction(line.replace(" ", "_").replace("-", "_"))
        for condition in needs:
            action.add_precondition(condition)
        for facts, value in ((deletes, False), (adds, True)):
            for fact in facts:
                action.add_effect(fact, value)
        self._actions[action.name] = action, line, cost
        return action

    def _add_strips(self) -> None:
        task = ground(self.source)

        def facts(pairs: Any) -> list:
            return [self._fact("is", *pair) for pair in pairs]

        for fact in facts(task.start.items()):
            self.problem.set_initial_value(fact, True)
        self.problem.add_goal(*facts(task.goal.items()))
        for each in task.operators:
            needs, adds = facts(each.needs.items()), facts(each.sets.items())
            self._action(each.name, needs, facts(task.deleted(each)), adds, each.cost)

    def _add_numeric(self) -> None:
        source, stock = self.source, piles(self.source)
        health = self.problem.add_fluent(
            "health", RealType(), default_initial_value=source.health
        )()
        ready = [self._fact("ready", pile.name(pile.taken)) for pile in stock]
        for fact in (self._fact("at", source.start, legs(source)[0]), *ready):
            self.problem.set_initial_value(fact, True)
        self.problem.add_goal(self._fact("at", source.home, BACK))
        for leg in legs(source):
            self._add_moves(leg, health)
            for pile in stock:
                self._add_takes(pile, leg, health)
        before, after = self._fact("at", source.flag, OUT), self._fact("at", source.flag, BACK)
        tops = [self._fact("ready", pile.name(0)) for pile in stock]
        beneath = [self._fact("ready", f"m{medkit}") for p in stock for medkit in p.medkits[1:]]
        self._action(f"grab n{source.flag}", [before], [before, *beneath], [after, *tops])

    def _add_moves(self, leg: str, health: Any) -> None:
        for number, origin, target, cost, damage in useful_edges(self.source):
            here, there = self._fact("at", origin, leg), self._fact("at", target, leg)
            line = f"move e{number} n{origin} n{target} {leg}"
            move = self._action(line, [here], [here], [there], cost)
            if damage:
                move.add_precondition(GE(health, damage + 1))
                move.add_decrease_effect(health, damage)

    def _add_takes(self, pile: Pile, leg: str, health: Any) -> None:
        here, room = self._fact("at", pile.node, leg), self.source.max_health - pile.heal
        names = [f"m{medkit}" for medkit in pile.medkits]
        for depth, name in enumerate(names):
            ready = self._fact("ready", name)
            beneath = [self._fact("ready", other) for other in names[depth + 1 : depth + 2]]
            needs = [here, ready, LE(health, room)]
            take = self._action(f"take {name} {leg}", needs, [ready], beneath)
            take.add_increase_effect(health, pile.heal)
            needs = [here, ready, GE(health, room + 1)]
            top_up = self._action(f"top-up {name} {leg}", needs, [ready], beneath)
            top_up.add_effect(health, self.source.max_health)


def supported_encoding(engine: Any, chosen: str | None) -> str | None:
    """The chosen encoding, or else the first, that the engine says it can solve."""
    sample = tiny_problem("detour")
    assert isinstance(sample, DetourProblem)
    for encoding in [chosen] if chosen else ENCODINGS:
        if engine.supports(Model(sample, encoding).problem.kind):
            return encoding
    return None
