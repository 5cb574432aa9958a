"""Write a level or a problem as PDDL, for any planner."""

from pathlib import Path
from typing import Any, cast

from botbench.adapters.sources import is_path, load_problem
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.formats.files import AnyPath
from botbench.pddl import check_encoding, write_pddl
from botbench.planning.kinds import KINDS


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
    if encoding not in KINDS[problem.kind].pddl_encodings:
        place = f"{source}: " if is_path(source) else ""
        raise InputError(
            f"{place}this is a {problem.kind} problem; "
            "PDDL is for detour problems and levels with flags"
        )
    return write_pddl(cast(DetourProblem, problem), out, encoding)
