"""The STRIPS encoding, grounded: what a planner's own grounder would spend most of 2 s on.

A state gives one value to each variable: the bot's place, its health, and the top of each pile.
Operators are made only for a node and a health that can occur together. That leaves so few that
each includes its `settle`. They are named like the PDDL actions, for the same plan reader.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from botbench.core.detour import DetourProblem
from botbench.pddl.parts import BACK, OUT, TooLarge, legs, piles, useful_edges

PLACE, HEALTH, FIRST_PILE = range(3)
MAX_OPERATORS = 2_000_000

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
    grounder = _Grounder(problem)
    start = {PLACE: _place(problem.start, legs(problem)[0]), HEALTH: problem.health}
    start |= {variable: pile.taken for variable, pile in grounder.piles.items()}
    return GroundTask(start, {PLACE: _place(problem.home, BACK)}, grounder.explore())


def _place(node: int, leg: str) -> int:
    return 2 * node + (leg == BACK)


_Situation = tuple[int, str, int]
"""Node, leg and health."""


class _Grounder:
    def __init__(self, problem: DetourProblem) -> None:
        self.problem = problem
        self.piles = dict(enumerate(piles(problem), FIRST_PILE))
        self.edges_from, self.piles_at = defaultdict(list), defaultdict(list)
        for edge in useful_edges(problem):
            self.edges_from[edge.origin].append(edge)
        for variable, pile in self.piles.items():
            self.piles_at[pile.node].append(variable)

    def explore(self) -> list[Operator]:
        """Follow every operator from the start, as if medkits never ran out."""
        first = (self.problem.start, legs(self.problem)[0], self.problem.health)
        seen, frontier, operators = {first}, [first], {}
        while frontier:
            for operator, following in self.successors(*frontier.pop()):
                operators[operator.name] = operator
                if following not in seen:
                    seen.add(following)
                    frontier.append(following)
            if len(operators) > MAX_OPERATORS:
                raise TooLarge(f"more than the limit of {MAX_OPERATORS:,} ground actions")
        return list(operators.values())

    def successors(self, node: int, leg: str, health: int) -> Iterator[tuple[Operator, _Situation]]:
        yield from self.moves(node, leg, health)
        if health < self.problem.max_health:
            yield from self.takes(node, leg, health)
        if node == self.problem.flag and leg == OUT:
            sets = {PLACE: _place(node, BACK)} | dict.fromkeys(self.piles, 0)
            yield Operator(f"grab n{node}", {PLACE: _place(node, OUT)}, sets), (node, BACK, health)

    def moves(self, node: int, leg: str, health: int) -> Iterator[tuple[Operator, _Situation]]:
        for number, _, target, cost, damage in self.edges_from[node]:
            after = health - damage
            if after < 1:
                continue
            needs, sets = {PLACE: _place(node, leg)}, {PLACE: _place(target, leg)}
            if damage:
                needs[HEALTH], sets[HEALTH] = health, after
                name = f"move e{number} n{node} n{target} {leg} h{health}"
            else:
                name = f"walk e{number} n{node} n{target} {leg}"
            yield Operator(name, needs, sets, cost), (target, leg, after)

    def takes(self, node: int, leg: str, health: int) -> Iterator[tuple[Operator, _Situation]]:
        for variable in self.piles_at[node]:
            pile = self.piles[variable]
            after = min(health + pile.heal, self.problem.max_health)
            for depth in range(len(pile.medkits)):
                medkits = f"{pile.name(depth)} {pile.name(depth + 1)}"
                name = f"take {medkits} n{node} {leg} h{health}"
                needs = {PLACE: _place(node, leg), HEALTH: health, variable: depth}
                sets = {HEALTH: after, variable: depth + 1}
                yield Operator(name, needs, sets), (node, leg, after)
