"""The planning task that a level poses."""

from botbench.adapters.detours import DetourTask, check_graph, detour_task
from botbench.adapters.tours import TourTask, tour_task
from botbench.core.level import Level
from botbench.core.survey import known_map


def level_task(level: Level, graph: str = "contracted") -> DetourTask | TourTask:
    """Capture the flag if there is one, and otherwise tour the medkits."""
    check_graph(graph)
    known = known_map(level)
    return detour_task(known, graph) if level.flags else tour_task(known)
