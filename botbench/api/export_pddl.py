"""Write a level or a problem as PDDL, for any planner."""

from pathlib import Path
from typing import Any

from botbench.api.load_problem import is_path, load_problem
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.formats.files import AnyPath
from botbench.pddl import check_encoding, write_pddl


def export_pddl(
    source: Any,
    out: AnyPath,
    *,
    encoding: str = "numeric",
    graph: str = "contracted",
    action_costs: bool = True,
) -> tuple[Path, Path]:
    """Write `domain.pddl` and `problem.pddl` into the folder `out`, and return their paths."""
    check_encoding(encoding)
    if not action_costs:
        if encoding == "numeric":
            raise InputError("only STRIPS comes without action costs; choose the encoding strips")
        encoding = "strips-unit"
    problem = load_problem(source, graph)
    if not isinstance(problem, DetourProblem):
        place = f"{source}: " if is_path(source) else ""
        raise InputError(f"{place}this is a tour; PDDL is for water, flood and detour problems")
    return write_pddl(problem, out, encoding)
