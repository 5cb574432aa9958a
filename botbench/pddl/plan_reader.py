"""Plans as PDDL planners write them, for any of our encodings, alone or in a whole log."""

import math
import re
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

from botbench.core.check import cheapest
from botbench.core.detour import DetourProblem, Step
from botbench.core.errors import IllegalPlan, InputError

_STEP_NUMBER = re.compile(r"(?:step ?)?(\d++(?:\.\d*+)?) ?: ?")
_ACTION = re.compile(
    r"""
    (?:\(\s?)? (?P<name>move|walk|take|top[-_]up|grab|settle) (?:\s?\(|\s)
    (?P<arguments>[\w\s,]*+) \)? \s?
    (?P<cost>\[[^]]*+\]?\)? | \([\d.]++\))? \s?        # or a duration
    """,
    re.VERBOSE | re.ASCII,
)
_LIKE_AN_ACTION = re.compile(r"\([\w\s,-]*+\)?(?: ?[([].*)?$|\(? ?[a-z_-]++[ (]++[ehmn]\d++\b")
_EXAMPLE = "(move e0 n0 n1 out)"
_OBJECTS = {"move": "enn", "walk": "enn", "take": "m", "top-up": "m", "grab": "n", "settle": "h"}
"""The first letters of the arguments that identify an action."""


class _Action(NamedTuple):
    name: str
    objects: list[int]
    arguments: list[str]


class _Line(NamedTuple):
    number: int
    text: str
    actions: list[_Action]
    """None at all if it only looks like an action."""
    time: float
    """Its step number or time, or else NaN."""
    after_gap: bool
    """Whether anything, even an empty line, stands between it and the action before."""
    after_text: bool


def cheapest_plan(problem: DetourProblem, output: str) -> list[Step] | None:
    """The cheapest valid plan that a planner wrote, or None if it wrote no action.

    If none is valid, the first one's fault is raised as `IllegalPlan` or `InputError`.
    """
    if not any(line.actions for line in _lines(output)) and _has_text(output):
        return None
    plan: list[Step] = cheapest(problem, read_plans(problem, output))
    return plan


def read_plans(problem: DetourProblem, text: str) -> list[list[Step] | ValueError]:
    """Each plan in the text, or the error that keeps it from being read."""
    lines = list(_lines(text))
    if not lines and _has_text(text):
        raise InputError(f"there is no plan here: no line is an action such as {_EXAMPLE}")
    plans: list[list[Step] | ValueError] = []
    for part in _one_plan_each(problem, lines):
        try:
            plans.append(_plan(problem, part))
        except (IllegalPlan, InputError) as fault:
            plans.append(fault)
    # In a log, a line that only looks like an action should not hide a real plan's fault.
    return sorted(plans, key=lambda plan: isinstance(plan, InputError))


def _lines(text: str) -> Iterator[_Line]:
    after_gap = after_text = False
    for number, line in enumerate(text.splitlines(), 1):
        content = _content(line)
        step = _STEP_NUMBER.match(content)
        content = content[step.end() :] if step else content
        actions = _actions(content)
        if actions or _LIKE_AN_ACTION.match(content):
            time = float(step[1]) if step else math.nan
            yield _Line(number, line, actions, time, after_gap, after_text)
            after_gap = after_text = False
        else:
            after_gap, after_text = True, after_text or bool(content)


def _one_plan_each(problem: DetourProblem, lines: list[_Line]) -> Iterator[list[_Line]]:
    """Planners mark no end of a plan, so a new one shows by its step numbers or where it starts."""
    grabs = [line.number for line in lines if any(each.name == "grab" for each in line.actions)]
    part: list[_Line] = []
    node, has_flag = problem.start, problem.has_flag
    for line in lines:
        finished = has_flag and node == problem.home
        counts_anew = part and line.time < part[-1].time
        set_apart = line.after_text or (line.after_gap and (finished or node != problem.start))
        has_its_own_grab = finished and bool(grabs) and line.number <= grabs[-1]
        if part and (
            counts_anew or (_may_begin(problem, line) and (set_apart or has_its_own_grab))
        ):
            yield part
            part, node, has_flag = [], problem.start, problem.has_flag
        part.append(line)
        for action in line.actions:
            node = action.objects[2] if action.name in ("move", "walk") else node
            has_flag |= action.name == "grab"
    yield part


def _may_begin(problem: DetourProblem, line: _Line) -> bool:
    if not line.actions:
        return line.after_gap
    name, _, arguments = line.actions[0]
    first_node = next((word for word in arguments if re.fullmatch(r"n\d+", word)), None)
    on_a_later_leg = "back" in arguments and not problem.has_flag and name != "grab"
    return first_node == f"n{problem.start}" and not on_a_later_leg


def _plan(problem: DetourProblem, lines: list[_Line]) -> list[Step]:
    for line in lines:
        if not line.actions:
            found = reprlib.repr(line.text.strip())
            raise InputError(
                f"line {line.number}: expected an action such as {_EXAMPLE}, not {found}"
            )
    plan, pending = [], False
    for number, action in ((line.number, action) for line in lines for action in line.actions):
        try:
            if pending != (action.name == "settle"):
                raise IllegalPlan("one settle must follow each move and take of a STRIPS plan")
            if not pending:
                plan.append(_step(problem, action))
        except IllegalPlan as fault:
            raise IllegalPlan(f"line {number}: {fault}") from None
        pending = action.arguments[-1].startswith(("lose", "gain"))
    if pending:
        raise IllegalPlan("the plan ends before its last settle")
    return plan


def _has_text(text: str) -> bool:
    """A file with nothing but comments is the empty plan."""
    return any(map(_content, text.splitlines()))


def _content(line: str) -> str:
    return " ".join(line.partition(";")[0].lower().split())


def _actions(content: str) -> list[_Action]:
    """The actions on one line, or none if any is faulty."""
    actions, position = [], 0
    while position < len(content):
        match = _ACTION.match(content, position)
        action = match[0].removesuffix(" ").removesuffix(match["cost"] or "") if match else ""
        if not match or action.count("(") != action.count(")"):
            return []
        name = match["name"].replace("_", "-")
        letters, arguments = _OBJECTS[name], match["arguments"].replace(",", " ").split()
        pattern = " ".join(rf"{letter}(\d{{1,9}})" for letter in letters)
        objects = re.fullmatch(pattern, " ".join(arguments[: len(letters)]))
        if not objects:
            return []
        numbers = [int(number) for number in objects.groups()]
        actions.append(_Action(name, numbers, arguments))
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
