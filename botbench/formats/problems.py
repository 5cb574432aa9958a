"""Each kind of problem as the fields of a JSON document."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from botbench.core.check import Problem, is_list
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError, did_you_mean
from botbench.core.limits import whole_number
from botbench.core.survival import SurvivalProblem
from botbench.core.tour import TourProblem

FORMAT = 1

Fields = dict[str, Any]
Kind = TypeVar("Kind", bound=Problem)


class FileForm(NamedTuple):
    read: Callable[[Fields], Problem]
    write: Callable[[Any], Fields]


def _built(kind: type[Kind], fields: Fields) -> Kind:
    """A file's keys are the fields of the problem's class, which checks their values."""
    declared = {field.name: field.default for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for key, value in fields.items():
        if key not in declared:
            raise InputError(f"{key!r:.60}: unknown key; {did_you_mean(str(key), declared)}")
        if isinstance(declared[key], tuple) and not is_list(value):
            raise InputError(f"{key}: expected a list")
        if isinstance(declared[key], bool) and not isinstance(value, bool):
            raise InputError(f"{key}: expected true or false")
    for key, default in declared.items():
        if default is dataclasses.MISSING and key not in fields:
            raise InputError(f"{key}: this key is required")
    return kind(**fields)


def _fields(problem: Any) -> Fields:
    return {
        field.name: _plain(getattr(problem, field.name)) for field in dataclasses.fields(problem)
    }


def _plain(value: Any) -> Any:
    """Lists, with null for infinity, and whole numbers without a decimal point."""
    array = np.asarray(value)
    if array.dtype.kind != "f":
        return array.tolist()
    infinite = np.isinf(array)
    finite = np.where(infinite, 0, array)
    whole = (finite == np.floor(finite)).all() and finite.max(initial=0) < 2**63
    numbers = finite.astype(np.int64) if whole else finite
    return (np.where(infinite, np.array(None), numbers) if infinite.any() else numbers).tolist()


def _read_detour(fields: Fields) -> DetourProblem:
    nodes = fields.pop("nodes", None)
    problem = _built(DetourProblem, {"medkits": ()} | fields)
    _check_targets(problem, None if nodes is None else whole_number("nodes", nodes))
    return problem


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


DETOUR_FORM = FileForm(
    _read_detour, lambda problem: {"nodes": problem.node_count} | _fields(problem)
)
TOUR_FORM = FileForm(lambda fields: _built(TourProblem, fields), _fields)
SURVIVAL_FORM = FileForm(lambda fields: _built(SurvivalProblem, fields), _fields)
