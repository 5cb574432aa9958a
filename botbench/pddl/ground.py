"""The STRIPS encoding, grounded, so that a planner need not parse and ground it itself.

A state gives one value to each variable: the bot's place, its health, the pending change of
health, and how many medkits are gone from each pile. Operators are named after the PDDL actions,
so the same reader takes their plans.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from botbench.core.detour import DetourProblem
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

PLACE, HEALTH, PENDING, FIRST_PILE = range(4)
SETTLED = 0

Values = dict[int, int]
"""From variable to value."""


class Operator(NamedTuple):
    name: str
    needs: Values
    sets: Values
    cost: int = 0


@dataclass(frozen=True)
class GroundTask:
    start: Values
    goal: Values
    operators: list[Operator]

    @cached_property
    def domains(self) -> list[list[int]]:
        """The values that each variable can have."""
        values = [{value} for value in self.start.values()]
        for assignment in (self.goal, *(operator.sets for operator in self.operators)):
            for variable, value in assignment.items():
                values[variable].add(value)
        for operator in self.operators:
            for variable, value in operator.needs.items():
                values[variable].add(value)
        return [sorted(domain) for domain in values]

    def deleted(self, operator: Operator) -> Iterator[tuple[int, int]]:
        """The operator's delete list, for planners whose states are sets of facts."""
        for variable, value in operator.sets.items():
            known = variable in operator.needs
            before = [operator.needs[variable]] if known else self.domains[variable]
            yield from ((variable, other) for other in before if other != value)


def ground(problem: DetourProblem) -> GroundTask:
    stock = dict(enumerate(piles(problem), FIRST_PILE))
    start = _settled_at(problem.start, legs(problem)[0]) | {HEALTH: problem.health}
    start |= {variable: pile.taken for variable, pile in stock.items()}
    restocked = {PLACE: _place(problem.flag, BACK)} | dict.fromkeys(stock, 0)
    operators = [Operator(f"grab n{problem.flag}", _settled_at(problem.flag, OUT), restocked)]
    for leg in legs(problem):
        operators += _moves(problem, leg)
        for variable, pile in stock.items():
            operators += _takes(variable, pile, leg)
    operators += _settles(problem)
    return GroundTask(dict(sorted(start.items())), _settled_at(problem.home, BACK), operators)


def _place(node: int, leg: str) -> int:
    return 2 * node + (leg == BACK)


def _settled_at(node: int, leg: str) -> Values:
    return {PLACE: _place(node, leg), PENDING: SETTLED}


def _moves(problem: DetourProblem, leg: str) -> Iterator[Operator]:
    for number, origin, target, cost, damage in useful_edges(problem):
        way, needs = f"e{number} n{origin} n{target} {leg}", _settled_at(origin, leg)
        if damage:
            sets = {PLACE: _place(target, leg), PENDING: -damage}
            yield Operator(f"move {way} {change_name(-damage)}", needs, sets, cost)
        else:
            yield Operator(f"walk {way}", needs, {PLACE: _place(target, leg)}, cost)


def _takes(variable: int, pile: Pile, leg: str) -> Iterator[Operator]:
    for depth in range(len(pile.medkits)):
        medkits = f"{pile.name(depth)} {pile.name(depth + 1)}"
        name = f"take {medkits} n{pile.node} {leg} {change_name(pile.heal)}"
        needs = _settled_at(pile.node, leg) | {variable: depth}
        yield Operator(name, needs, {variable: depth + 1, PENDING: pile.heal})


def _settles(problem: DetourProblem) -> Iterator[Operator]:
    levels = health_levels(problem)
    for change in health_changes(problem):
        for old, new in results(levels, change):
            name = f"settle h{old} {change_name(change)} h{new}"
            yield Operator(name, {HEALTH: old, PENDING: change}, {HEALTH: new, PENDING: SETTLED})
