"""Plans as PDDL planners write them, for any of our encodings."""

import re
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

from botbench.core.detour import DetourProblem, Step
from botbench.core.errors import IllegalPlan, InputError

_STEP_NUMBER = re.compile(r"(?:step ?)?[\d.]++ ?: ?")
_ACTION = re.compile(
    r"""
    (?:\(\s?)? (?P<name>move|walk|take|top[-_]up|grab|settle) (?:\s?\(|\s)
    (?P<arguments>[\w\s,]*+) \)? \s?
    (?:\[[^]]*+\]? | \(\d+\))? \s?        # a duration or a cost
    """,
    re.VERBOSE | re.ASCII,
)
_HEADINGS = ("sequentialplan:", "found plan:", "ff: found legal plan as follows")
_OBJECTS = {"move": "enn", "walk": "enn", "take": "m", "top-up": "m", "grab": "n", "settle": "h"}
"""The first letters of the arguments that identify an action."""


class _Action(NamedTuple):
    name: str
    objects: list[int]
    needs_settling: bool


def read_plan(problem: DetourProblem, text: str) -> list[Step]:
    """Read a plan file. Actions that belong to another problem raise `IllegalPlan`."""
    plan, pending = [], False
    for number, action in list(_numbered_actions(text)):
        try:
            if pending != (action.name == "settle"):
                raise IllegalPlan("one settle must follow each move and take of a STRIPS plan")
            if not pending:
                plan.append(_step(problem, action))
        except IllegalPlan as fault:
            raise IllegalPlan(f"line {number}: {fault}") from None
        pending = action.needs_settling
    if pending:
        raise IllegalPlan("the plan ends before its last settle")
    return plan


def _numbered_actions(text: str) -> Iterator[tuple[int, _Action]]:
    for number, line in enumerate(text.splitlines(), 1):
        content = _content(line)
        actions = _actions(content)
        if content and content not in _HEADINGS and not actions:
            raise InputError(
                f"line {number}: expected an action such as (move e0 n0 n1 out), "
                f"not {reprlib.repr(line.strip())}"
            )
        yield from ((number, action) for action in actions)


def action_lines(log: str) -> str:
    """The plan among everything else that a planner printed."""
    return "\n".join(line for line in log.splitlines() if _actions(_content(line)))


def _content(line: str) -> str:
    return " ".join(line.partition(";")[0].lower().split())


def _actions(content: str) -> list[_Action]:
    """The actions on one line, or none if any is faulty."""
    step_number = _STEP_NUMBER.match(content)
    actions, position = [], step_number.end() if step_number else 0
    while position < len(content):
        match = _ACTION.match(content, position)
        if not match or match[0].count("(") != match[0].count(")"):
            return []
        name = match["name"].replace("_", "-")
        letters, arguments = _OBJECTS[name], match["arguments"].replace(",", " ").split()
        pattern = " ".join(rf"{letter}(\d{{1,9}})" for letter in letters)
        objects = re.fullmatch(pattern, " ".join(arguments[: len(letters)]))
        if not objects:
            return []
        numbers = [int(number) for number in objects.groups()]
        actions.append(_Action(name, numbers, arguments[-1].startswith(("lose", "gain"))))
        position = match.end()
    return actions


def _step(problem: DetourProblem, action: _Action) -> Step:
    name, (first, *ends), _ = action
    if name == "grab":
        if first != problem.flag:
            raise IllegalPlan(f"the flag is at node {problem.flag}, not at {first}")
        return ["grab"]
    if name not in ("move", "walk"):
        return ["take", first]
    if first >= len(problem.edges) or problem.edges[first, :2].tolist() != ends:
        raise IllegalPlan(
            f"there is no edge {first} from node {ends[0]} to {ends[1]}; "
            "was the plan made for another problem or graph?"
        )
    return ["move", first]
