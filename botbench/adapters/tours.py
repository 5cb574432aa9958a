"""From a known map to the tour problem over its medkits, and from a tour back to waypoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from botbench.adapters.route import Waypoint, fetch, walk
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.known_map import KnownMap
from botbench.core.limits import MAX_CITIES
from botbench.core.tour import TourProblem
from botbench.navigation.paths import Paths


@dataclass(frozen=True, eq=False)
class TourTask:
    problem: TourProblem
    medkits: tuple[int, ...]
    """Each city's index in `known.items`."""
    known: KnownMap
    paths: Paths

    def route(self, plan: Sequence[int]) -> list[Waypoint]:
        """One lap, from the plan's first medkit back to it."""
        if not len(plan):
            return []
        route = fetch(self.known, self.medkits[plan[0]])
        for here, there in pairwise([*plan, plan[0]]):
            visit = fetch(self.known, self.medkits[there])
            nodes = self.paths.path(
                route[-1].node, visit[0].node, self.problem.distances[here, there]
            )
            if nodes is None:
                name = self.problem.name
                raise IllegalPlan(f"there is no path from {name(here)} to {name(there)}")
            lies_aside = len(visit) > 1
            route += walk(self.known, nodes[1:] if lies_aside else nodes[1:-1]) + visit
        return route


def tour_task(known: KnownMap) -> TourTask:
    """The cities are the health packs."""
    medkits = tuple(index for index, item in enumerate(known.items) if item.kind == "health_pack")
    if len(medkits) > MAX_CITIES:
        raise InputError(f"{len(medkits):,} medkits is more than a tour's limit of {MAX_CITIES:,}")
    paths = Paths(known)
    distances = paths.between([known.items[index].node for index in medkits])
    names = tuple(_name(known, index) for index in medkits)
    return TourTask(TourProblem(distances, names), medkits, known, paths)


def _name(known: KnownMap, index: int) -> str:
    x, y, z = known.items[index].position
    return f"medkit {index} at ({x:.0f}, {y:.0f}, {z:.0f})"
