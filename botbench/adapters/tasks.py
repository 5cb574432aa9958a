"""The planning task that a level poses."""

from typing import TYPE_CHECKING

from botbench.adapters.detours import DetourTask, check_graph, detour_task
from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.survey import known_map

if TYPE_CHECKING:
    from botbench.adapters.tours import TourTask


def level_task(level: Level, graph: str = "contracted") -> "DetourTask | TourTask":
    """Capture the flag if there is one, and otherwise tour the medkits."""
    check_graph(graph)
    known = known_map(level)
    if level.flags:
        return detour_task(known, graph)
    from botbench.adapters.tours import tour_task  # Only tours need SciPy, which loads slowly.

    return tour_task(known)


def level_problem(level: Level, kind: str, graph: str = "contracted") -> Problem:
    if kind not in LEVEL_KINDS[level.kind].problems:
        raise InputError(f"a {level.kind} level poses no {kind} problem")
    if kind != "survival":
        return level_task(level, graph).problem
    from botbench.adapters.survival import survival_problem

    return survival_problem(known_map(level))
