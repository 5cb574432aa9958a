"""The ground task with each move and take joined to its `settle`.

That makes far more operators, but abstractions fit it better. To limit their number they are
made only for a place and a health that can occur together, if medkits never ran out.
"""

from collections import defaultdict
from dataclasses import replace

from botbench.core.detour import DetourProblem
from botbench.pddl.ground import HEALTH, PENDING, PLACE, SETTLED, GroundTask, Operator, ground
from botbench.pddl.parts import TooLarge

MAX_OPERATORS = 2_000_000


def ground_fused(problem: DetourProblem) -> GroundTask:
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
