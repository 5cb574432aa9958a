"""The STRIPS encoding, grounded, so that a planner need not parse and ground it itself.

A state gives one value to each variable: the bot's place, its health, the pending change of
health, and how many medkits are gone from each pile. Operators are named after the PDDL actions,
so the same reader takes their plans. Unlike the PDDL domain, the task may name every pile in
`grab`, so both legs share the piles' variables.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from botbench.core.detour import DetourProblem
from botbench.pddl.parts import (
    BACK,
    OUT,
    Pile,
    TooLarge,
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
MAX_OPERATORS = 2_000_000
_ANY_VALUE = -1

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


def ground_fused(problem: DetourProblem) -> GroundTask:
    """Each move and take joined to its `settle`: far more operators, but abstractions fit better.

    They are made only for a place and a health that can occur together, if medkits never ran out.
    """
    task = ground(problem)
    at_place, settled = defaultdict(list), {}
    for operator in task.operators:
        if operator.needs[PENDING] == SETTLED:
            at_place[operator.needs[PLACE]].append(operator)
        else:
            settled[operator.needs[HEALTH], operator.needs[PENDING]] = operator.sets[HEALTH]
    operators = [each for group in at_place.values() for each in group if PENDING not in each.sets]
    frontier = [(task.start[PLACE], task.start[HEALTH])]
    seen = set(frontier)
    while frontier:
        place, old = frontier.pop()
        for operator in at_place[place]:
            new = settled.get((old, operator.sets[PENDING])) if PENDING in operator.sets else old
            if new is None:
                continue
            if new != old:
                operators.append(_fuse(operator, old, new))
            if (following := (operator.sets.get(PLACE, place), new)) not in seen:
                seen.add(following)
                frontier.append(following)
        if len(operators) > MAX_OPERATORS:
            raise TooLarge(f"more than the limit of {MAX_OPERATORS:,} ground actions")
    return replace(task, operators=operators)


def _fuse(operator: Operator, old: int, new: int) -> Operator:
    name, _, _ = operator.name.rpartition(" ")  # Without its change, it awaits no `settle`.
    sets = operator.sets | {HEALTH: new}
    del sets[PENDING]
    return Operator(name, operator.needs | {HEALTH: old}, sets, operator.cost)


def sas_text(task: GroundTask, action_costs: bool = True) -> str:
    """Version 3 of the format that Fast Downward's translator hands to its search."""
    return "\n".join(_lines(task, action_costs)) + "\n"


def _lines(task: GroundTask, action_costs: bool) -> Iterator[str]:
    codes = [{value: code for code, value in enumerate(domain)} for domain in task.domains]
    yield f"begin_version\n3\nend_version\nbegin_metric\n{action_costs:d}\nend_metric\n{len(codes)}"
    for variable, domain in enumerate(task.domains):
        names = [f"Atom var{variable}({value})" for value in domain]
        # The translator never writes a variable with one value, so searches do not expect it.
        names += ["<none of those>"] * (len(names) == 1)
        yield from (f"begin_variable\nvar{variable}\n-1\n{len(names)}", *names, "end_variable")
    yield "0\nbegin_state"  # No mutex groups come before the state.
    yield from (str(codes[variable][value]) for variable, value in task.start.items())
    yield f"end_state\nbegin_goal\n{len(task.goal)}"
    yield from (f"{variable} {codes[variable][value]}" for variable, value in task.goal.items())
    yield f"end_goal\n{len(task.operators)}"
    yield from (_operator(operator, codes) for operator in task.operators)
    yield "0"  # No axioms.


def _operator(operator: Operator, codes: list[dict[int, int]]) -> str:
    needs = {variable: codes[variable][value] for variable, value in operator.needs.items()}
    effects = [
        f"0 {variable} {needs.pop(variable, _ANY_VALUE)} {codes[variable][value]}\n"
        for variable, value in operator.sets.items()
    ]
    unchanged = "".join(f"{variable} {code}\n" for variable, code in needs.items())
    return (
        f"begin_operator\n{operator.name}\n{len(needs)}\n{unchanged}"
        f"{len(effects)}\n{''.join(effects)}{operator.cost}\nend_operator"
    )
