"""From whatever users hand us to a problem."""

import os
import re
from pathlib import Path
from typing import Any

from botbench.adapters.detours import check_graph
from botbench.adapters.tasks import level_task
from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.limits import MAX_MATRIX_BYTES
from botbench.core.tour import TourProblem
from botbench.formats.documents import parse_document
from botbench.formats.files import AnyPath, as_utf8, naming, read_bytes
from botbench.formats.levels import level_from_document
from botbench.formats.matrices import NPY_START, parse_matrix, parse_npy
from botbench.planning.kinds import problem_from_document

_JSON_START = re.compile(rb'\s*+(\{|\[\s*+[]{["])')
_TSPLIB_LINE = re.compile(rb"(?im)(^|\r)[ \t]*+((DIMENSION|NAME|TYPE)[ \t]*+:|\w+_SECTION\b)")
_HEAD_BYTES = 2**16


def load_problem(source: Any, graph: str = "contracted") -> Problem:
    """The problem in a level, a distance matrix, or a JSON, TSPLIB, CSV or `.npy` file."""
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
    """The content decides the form, so any name will do, and so will a pipe."""
    content = read_bytes(path, MAX_MATRIX_BYTES)
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    with naming(path):
        if content.startswith(NPY_START):
            return parse_npy(content)
        content = as_utf8(content)
        if not content or content.isspace():
            raise InputError("the file is empty")
        if _JSON_START.match(content):
            return _from_document(parse_document(content))
        if _TSPLIB_LINE.search(content, 0, _HEAD_BYTES) or suffix in (".tsp", ".atsp"):
            from botbench.formats.tsplib import parse_tsplib  # Its library loads slowly.

            return parse_tsplib(content.decode(), path)
        if suffix == ".json":
            return _from_document(parse_document(content))
        return parse_matrix(content, path)


def _from_document(document: Any) -> Level | Problem:
    if isinstance(document, dict) and document.get("kind") in list(LEVEL_KINDS):
        return level_from_document(document)
    return problem_from_document(document)
