"""Problems as versioned JSON."""

import json
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, StrictBool

from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.documents import check_format, validated
from botbench.core.errors import InputError
from botbench.core.files import AnyPath, write_text
from botbench.core.tour import TourProblem

FORMAT = 1


def _only_numbers(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise ValueError(f"expected a whole number, not {json.dumps(value)[:40]}")
    return value


Whole = Annotated[int, BeforeValidator(_only_numbers)]


class _TourFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["tour"]
    distances: list[list[Any]]
    names: tuple[str, ...] = ()


class _DetourFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["detour"]
    health: Whole
    max_health: Whole
    start: Whole
    flag: Whole
    home: Whole
    edges: list[Any]
    medkits: list[Any] = []
    has_flag: StrictBool = False
    taken: tuple[Whole, ...] = ()


def problem_from_document(document: Any) -> Problem:
    fields = check_format(document, FORMAT)
    if fields.get("kind") == "tour":
        return TourProblem(**_without_kind(validated(_TourFile, fields)))
    if fields.get("kind") == "detour":
        problem = DetourProblem(**_without_kind(validated(_DetourFile, fields)))
        _check_nodes_exist(problem)
        return problem
    raise InputError('"kind" must be "detour" or "tour" for a problem, or the kind of a level')


def _without_kind(file: BaseModel) -> dict[str, Any]:
    return {key: value for key, value in file if key != "kind"}


def _check_nodes_exist(problem: DetourProblem) -> None:
    """Files do not list their nodes, so a mistyped number shows as a node that nothing else names.

    A dead end is legal, as long as its number follows on from those of the other nodes.
    """
    named = np.zeros(problem.node_count, dtype=bool)
    named[[problem.start, problem.flag, problem.home]] = True
    named[problem.edges[:, 0]] = named[problem.medkits[:, 0]] = True
    last = int(np.flatnonzero(named)[-1])
    beyond = np.unique(problem.edges[problem.edges[:, 1] > last, 1])
    for node in beyond[beyond > last + 1 + np.arange(len(beyond))][:1]:
        edge = np.flatnonzero(problem.edges[:, 1] == node)[0]
        raise InputError(f"edges[{edge}]: leads to node {node}, which nothing else mentions")


def problem_document(problem: Problem) -> dict[str, Any]:
    head = {"format": FORMAT, "kind": problem.kind}
    if isinstance(problem, TourProblem):
        number = int if problem.whole else float
        rows = problem.distances.tolist()
        distances = [[None if entry == np.inf else number(entry) for entry in row] for row in rows]
        return head | {"distances": distances, "names": list(problem.names)}
    fields = (name for name in _DetourFile.model_fields if name != "kind")
    return head | {name: np.asarray(getattr(problem, name)).tolist() for name in fields}


def save_problem(problem: Problem, path: AnyPath) -> None:
    write_text(path, json.dumps(problem_document(problem), separators=(",", ":")) + "\n")
