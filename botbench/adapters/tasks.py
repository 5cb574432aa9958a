"""The planning task that a level poses."""

from botbench.adapters.detours import GRAPHS, DetourTask, detour_task
from botbench.adapters.tours import TourTask, tour_task
from botbench.core.errors import InputError, did_you_mean
from botbench.core.level import Level
from botbench.core.survey import known_map


def level_task(level: Level, graph: str = "contracted") -> DetourTask | TourTask:
    """Capture the flag if there is one, and otherwise tour the medkits."""
    if graph not in GRAPHS:
        raise InputError(f"unknown graph {graph!r}; {did_you_mean(graph, GRAPHS)}")
    known = known_map(level)
    return detour_task(known, graph) if level.flags else tour_task(known)
