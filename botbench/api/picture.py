"""A level's picture with its plan on it: the certificate's, or a tour of a maze's medkits."""

from typing import Any

from botbench.adapters.planner import Planner
from botbench.adapters.route import positions
from botbench.adapters.tasks import level_task
from botbench.core.errors import Failure
from botbench.core.level import Certificate, Level
from botbench.core.limits import MAX_CITIES
from botbench.draw.level import draw_level
from botbench.formats.files import AnyPath
from botbench.planning.protocol import FAULTS
from botbench.planning.result import Result


def draw_with_plan(level: Level, path: AnyPath, solver: Any) -> None:
    medkits = sum(item.kind == "health_pack" for item in level.items)
    wants_tour = solver is not None and level.kind == "maze" and 1 < medkits <= MAX_CITIES
    if not (level.certificate or wants_tour):
        draw_level(level, path)
        return
    task = level_task(level)
    found = level.certificate or _plan(task.problem, solver)
    route = positions(task.route(found.plan)) if found.plan else None
    draw_level(level, path, route, _note(found))


def _plan(problem: Any, solver: Any) -> Result:
    with Planner(solver) as planner:
        result = planner.plan(problem)
    if result.status in (*FAULTS, "unsupported"):
        raise Failure(f"no tour to draw from {result.solver}: {result.status}: {result.message}")
    return result


def _note(found: Certificate | Result) -> str:
    if not found.plan:
        return f"no plan ({found.status})"
    note = f"{found.status} plan of cost {found.cost:,}"
    if found.detours is not None:
        note += f" with {found.detours:,} detour{'s' * (found.detours != 1)}"
    return note
