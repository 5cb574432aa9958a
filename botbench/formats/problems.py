"""Problems as versioned JSON."""

import dataclasses
import json
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, StrictBool

from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.core.tour import TourProblem
from botbench.formats.documents import check_format, validated
from botbench.formats.files import AnyPath, write_text

FORMAT = 1
_DETOUR_FIELDS = [field.name for field in dataclasses.fields(DetourProblem)]


def _only_numbers(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise ValueError(f"expected a whole number, not {json.dumps(value)[:40]}")
    return value


Whole = Annotated[int, BeforeValidator(_only_numbers)]


class _TourFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["tour"]
    distances: Any
    names: tuple[str, ...] = ()


class _DetourFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["detour"]
    nodes: Whole | None = None
    health: Whole
    max_health: Whole
    start: Whole
    flag: Whole
    home: Whole
    edges: Any
    medkits: Any = ()
    has_flag: StrictBool = False
    taken: tuple[Whole, ...] = ()


def problem_from_document(document: Any) -> Problem:
    fields = check_format(document, FORMAT)
    if fields.get("kind") == "tour":
        tour = validated(_TourFile, fields)
        return TourProblem(tour.distances, tour.names)
    if fields.get("kind") == "detour":
        file = validated(_DetourFile, fields)
        problem = DetourProblem(**{name: getattr(file, name) for name in _DETOUR_FIELDS})
        _check_targets(problem, file.nodes)
        return problem
    raise InputError('"kind" must be "detour" or "tour" for a problem, or the kind of a level')


def _check_targets(problem: DetourProblem, nodes: int | None) -> None:
    """Refuse an edge to nowhere.

    A dead end is legal. So where the file does not say how many nodes there are, only one whose
    number lies far beyond all the others is taken for a slip.
    """
    origins, targets = problem.edges[:, 0], problem.edges[:, 1]
    if nodes is None:
        places = [problem.start, problem.flag, problem.home]
        named = np.concatenate([places, origins, problem.medkits[:, 0]])
        nodes = max(int(named.max()) + 1, 2 * len(np.union1d(named, targets)))
    for edge in np.flatnonzero(targets >= nodes)[:1]:
        raise InputError(f"edges[{edge}]: leads to node {targets[edge]}, which does not exist")
    if problem.node_count > nodes:
        raise InputError(f"nodes: there are {nodes}, but node {problem.node_count - 1} is used")


def problem_document(problem: Problem) -> dict[str, Any]:
    head = {"format": FORMAT, "kind": problem.kind}
    if isinstance(problem, TourProblem):
        number = int if problem.whole else float
        rows = problem.distances.tolist()
        distances = [[None if entry == np.inf else number(entry) for entry in row] for row in rows]
        return head | {"distances": distances, "names": list(problem.names)}
    fields = {name: np.asarray(getattr(problem, name)).tolist() for name in _DETOUR_FIELDS}
    return head | {"nodes": problem.node_count} | fields


def save_problem(problem: Problem, path: AnyPath) -> None:
    write_text(path, json.dumps(problem_document(problem), separators=(",", ":")) + "\n")
