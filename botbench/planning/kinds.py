"""The kinds of problem. All that differs from one to the next is in this table."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from botbench.core import limits
from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError, did_you_mean
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.survival import SurvivalProblem
from botbench.core.tour import TourProblem
from botbench.formats import plans, problems
from botbench.formats.documents import check_format
from botbench.formats.files import AnyPath, write_text
from botbench.pddl import ENCODINGS
from botbench.pddl.plan_reader import read_plans
from botbench.planning import cases


@dataclass(frozen=True)
class ProblemKind:
    type: type[Problem]
    """Its `replay` is the plan check."""
    form: problems.FileForm
    plans_from_text: Callable[[Any, str], list[Any]]
    """Reads the plans that other programs write for such a problem."""
    tiny: Callable[[], Problem]
    """Warms a solver up before its clock starts."""
    cases: Callable[[], cases.Cases]
    default_solver: str
    """The class that `auto` uses. Only its name is here, since it may be slow to import."""
    size: Callable[[Any], int]
    size_name: str
    size_limit: int
    pddl_encodings: tuple[str, ...] = ()


KINDS = {
    "detour": ProblemKind(
        type=DetourProblem,
        form=problems.DETOUR_FORM,
        plans_from_text=read_plans,
        tiny=cases.tiny_detour,
        cases=cases.detour_cases,
        default_solver="botbench.planning.solvers.labels:Labels",
        size=lambda problem: len(problem.medkits),
        size_name="medkits",
        size_limit=limits.MAX_MEDKITS,
        pddl_encodings=tuple(ENCODINGS),
    ),
    "tour": ProblemKind(
        type=TourProblem,
        form=problems.TOUR_FORM,
        plans_from_text=plans.tours_from_text,
        tiny=cases.tiny_tour,
        cases=cases.tour_cases,
        default_solver="botbench.planning.solvers.tour_solvers:TourAuto",
        size=lambda problem: len(problem.distances),
        size_name="cities",
        size_limit=limits.MAX_CITIES,
    ),
    "survival": ProblemKind(
        type=SurvivalProblem,
        form=problems.SURVIVAL_FORM,
        plans_from_text=plans.schedules_from_text,
        tiny=cases.tiny_survival,
        cases=cases.survival_cases,
        default_solver="botbench.planning.survival:Beam",
        size=lambda problem: len(problem.heals),
        size_name="medkits",
        size_limit=limits.MAX_SURVIVAL_MEDKITS,
    ),
}


def tiny_problem(kind: str) -> Problem:
    return KINDS[kind].tiny()


def problem_from_document(document: Any) -> Problem:
    fields = check_format(document, problems.FORMAT)
    kind = fields.pop("kind", None)
    if kind not in list(KINDS):
        cause = "it is missing" if kind is None else f"{kind!r:.40} is unknown"
        raise InputError(f"kind: {cause}; {did_you_mean(str(kind or ''), [*KINDS, *LEVEL_KINDS])}")
    return KINDS[kind].form.read(fields)


def problem_document(problem: Problem) -> dict[str, Any]:
    head = {"format": problems.FORMAT, "kind": problem.kind}
    return head | KINDS[problem.kind].form.write(problem)


def problem_text(problem: Problem) -> str:
    return json.dumps(problem_document(problem), separators=(",", ":")) + "\n"


def save_problem(problem: Problem, path: AnyPath) -> None:
    """Write a problem as JSON, which `load_problem` and every command read."""
    write_text(path, problem_text(problem))
