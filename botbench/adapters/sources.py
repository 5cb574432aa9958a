"""From whatever users hand us to a problem."""

import os
from pathlib import Path
from typing import Any

from botbench.adapters.detours import check_graph
from botbench.adapters.tasks import level_task
from botbench.core.check import Problem
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.tour import TourProblem
from botbench.formats.documents import read_json
from botbench.formats.files import AnyPath, naming
from botbench.formats.levels import level_from_document
from botbench.planning.kinds import problem_from_document


def load_problem(source: Any, graph: str = "contracted") -> Problem:
    """Take a level, a problem, a distance matrix, or the path of a JSON or TSPLIB file."""
    return as_problem(open_source(source), graph, source)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def open_source(source: Any) -> Level | Problem:
    if isinstance(source, Level | Problem):
        return source
    if is_path(source):
        return _read(source)
    return _from_document(source) if isinstance(source, dict) else TourProblem(source)


def as_problem(opened: Level | Problem, graph: str, source: Any) -> Problem:
    check_graph(graph)
    if not isinstance(opened, Level):
        return opened
    with naming(source if is_path(source) else "the level"):
        return level_task(opened, graph).problem


def _read(path: AnyPath) -> Level | Problem:
    if Path(path).suffix.lower() in (".tsp", ".atsp"):
        from botbench.formats.tsplib import read_tsplib

        return read_tsplib(path)
    document = read_json(path)
    with naming(path):
        return _from_document(document)


def _from_document(document: Any) -> Level | Problem:
    if isinstance(document, dict) and document.get("kind") in list(LEVEL_KINDS):
        return level_from_document(document)
    return problem_from_document(document)
