"""Check a plan that was made elsewhere."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from botbench.adapters.detours import GRAPHS
from botbench.adapters.sources import as_problem, is_path, open_source
from botbench.core.check import Problem, cheapest, check_plan
from botbench.core.errors import IllegalPlan
from botbench.core.level import Level
from botbench.formats.files import AnyPath, naming, read_text
from botbench.formats.plans import is_json, plans_from_json
from botbench.planning.kinds import KINDS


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

    Of several plans in a file, the cheapest valid one counts.
    Without `graph`, a plan for a level may be for either of its graphs.
    """
    opened = open_source(source)
    has_two_graphs = isinstance(opened, Level) and bool(opened.flags)
    text = read_text(plan) if is_path(plan) else None  # Only once, since it may be a pipe.
    faults = []
    for name in [graph] if graph else GRAPHS[: 1 + has_two_graphs]:
        problem = as_problem(opened, name, source)
        checked_on = name if has_two_graphs else None
        try:
            steps = plan if text is None else _cheapest_in(plan, text, problem)
            price = check_plan(problem, steps)
        except IllegalPlan as fault:
            faults.append(f"on the {name} graph, {fault}" if has_two_graphs else str(fault))
        else:
            return Validation(True, price.cost, price.detours, checked_on)
    is_empty = text is not None and not text.strip()
    message = "the file is empty" if is_empty else "; ".join(faults)
    return Validation(False, graph=graph, message=message)


def _cheapest_in(path: AnyPath, text: str, problem: Problem) -> Any:
    with naming(path):
        if is_json(text) or Path(path).suffix.lower() in (".json", ".jsonl"):
            return cheapest(problem, plans_from_json(text))
        return cheapest(problem, KINDS[problem.kind].plans_from_text(problem, text))
