"""Check a plan that was made elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from botbench.adapters.detours import GRAPHS
from botbench.adapters.sources import as_problem, is_path, open_source
from botbench.core.check import Problem, check_plan
from botbench.core.errors import IllegalPlan
from botbench.core.level import Level
from botbench.core.tour import TourProblem
from botbench.formats.documents import parse_json
from botbench.formats.files import AnyPath, naming, read_bytes, read_text
from botbench.formats.plans import plan_from_document, tour_from_text
from botbench.pddl.plan_reader import read_plan

_JSON_START = re.compile(rb"[^!-~]*[\[{]")
"""A bracket or a brace, after any blanks and byte-order mark."""


@dataclass(frozen=True)
class Validation:
    """Whether a plan is valid, with its cost or else its first fault."""

    valid: bool
    cost: float | None = None
    detours: int | None = None
    graph: str | None = None
    """Which of a water or flood level's two graphs the plan was checked on."""
    message: str = ""

    def __bool__(self) -> bool:
        return self.valid


def validate(source: Any, plan: Any, *, graph: str | None = None) -> Validation:
    """Check a plan, or a plan file, against anything that `load_problem` takes.

    Without `graph`, a plan for a level may be for either of its graphs.
    """
    opened = open_source(source)
    has_two_graphs = isinstance(opened, Level) and bool(opened.flags)
    faults = []
    for name in [graph] if graph else GRAPHS[: 1 + has_two_graphs]:
        problem = as_problem(opened, name, source)
        checked_on = name if has_two_graphs else None
        try:
            score = check_plan(problem, _read(problem, plan) if is_path(plan) else plan)
        except IllegalPlan as fault:
            faults.append(f"on the {name} graph, {fault}" if has_two_graphs else str(fault))
        else:
            return Validation(True, score.cost, score.detours, checked_on)
    return Validation(False, graph=graph, message="; ".join(faults))


def _read(problem: Problem, path: AnyPath) -> Any:
    content = read_bytes(path)
    if Path(path).suffix.lower() in (".json", ".jsonl") or _JSON_START.match(content):
        with naming(path):
            return plan_from_document(parse_json(content))
    text = read_text(path)
    with naming(path):
        if isinstance(problem, TourProblem):
            return tour_from_text(text)
        return read_plan(problem, text)
