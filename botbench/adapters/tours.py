"""From a known map to the tour problem over its medkits, and from a tour back to waypoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from botbench.adapters.paths import Paths
from botbench.adapters.route import Waypoint
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.known_map import KnownMap
from botbench.core.limits import MAX_CITIES
from botbench.core.tour import TourProblem


@dataclass(frozen=True, eq=False)
class TourTask:
    problem: TourProblem
    medkits: tuple[int, ...]
    """Each city's index in `known.items`."""
    known: KnownMap
    paths: Paths

    def route(self, plan: Sequence[int]) -> list[Waypoint]:
        """One lap, which starts and ends at the plan's first medkit."""
        if not len(plan):
            return []
        route = [self._stop(plan[0])]
        for here, there in pairwise([*plan, plan[0]]):
            stop = self._stop(there)
            nodes = self.paths.path(route[-1].node, stop.node, self.problem.distances[here, there])
            if nodes is None:
                name = self.problem.name
                raise IllegalPlan(f"there is no path from {name(here)} to {name(there)}")
            # An item may lie a short walk from its nav point, which is then a waypoint too.
            passed = [self._passing(node) for node in nodes]
            ends = (route[-1].position, stop.position)
            route += [waypoint for waypoint in passed if waypoint.position not in ends]
            route.append(stop)
        return route

    def _stop(self, city: int) -> Waypoint:
        item = self.known.items[self.medkits[city]]
        return Waypoint(item.position, item.node, self.medkits[city], False)

    def _passing(self, node: int) -> Waypoint:
        x, y, z = self.known.points[node].tolist()
        return Waypoint((x, y, z), node, None, False)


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
