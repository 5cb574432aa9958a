"""Known map -> detour problem, and its plan -> route."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from botbench.adapters.route import Waypoint, fetch, walk
from botbench.core import rules
from botbench.core.detour import DetourProblem, Step
from botbench.core.errors import InputError, did_you_mean
from botbench.core.known_map import KnownMap
from botbench.core.ranges import Ints
from botbench.navigation.contraction import Mask, crossings, safe_points
from botbench.navigation.damage import edge_costs, edge_damage, fetching_drain

GRAPHS = ("contracted", "full")


@dataclass(frozen=True, eq=False)
class DetourTask:
    known: KnownMap
    problem: DetourProblem
    nodes: Ints
    """The nav point of each of the problem's nodes."""
    items: Ints
    """The index in `known.items` of each of the problem's medkits."""
    path: Callable[[int], list[int]]
    """The nav points along one of the problem's edges, without the one that it leaves."""

    def route(self, plan: Iterable[Step]) -> list[Waypoint]:
        """The waypoints of a checked plan, beginning with the start."""
        route = walk(self.known, [self.nodes[self.problem.start]])
        for step in plan:
            match step:
                case ["move", edge]:
                    for waypoint in walk(self.known, self.path(edge)):
                        self._extend(route, waypoint)
                case ["take", medkit]:
                    route += fetch(self.known, int(self.items[medkit]))
                case ["grab"]:
                    route[-1] = replace(route[-1], flag=True)
        return route

    def _extend(self, route: list[Waypoint], waypoint: Waypoint) -> None:
        """A step into the water and straight back gains nothing, and its turn is not paid for."""
        last = route[-1]
        idle = self.known.wet_points[last.node] and last.item is None and not last.flag
        if idle and len(route) > 1 and route[-2].position == waypoint.position:
            route.pop()
        else:
            route.append(waypoint)


def check_graph(graph: str) -> None:
    if graph not in GRAPHS:
        raise InputError(f"there is no graph {graph!r}; {did_you_mean(graph, GRAPHS)}")


def detour_task(
    known: KnownMap,
    graph: str = "contracted",
    *,
    team: int = 0,
    start: int | None = None,
    health: int = rules.FULL_HEALTH,
    has_flag: bool = False,
    taken: Iterable[int] = (),
) -> DetourTask:
    """`start` is a nav point, by default the team's first. `taken` holds indices of items."""
    check_graph(graph)
    flags = {flag.team == team: flag.node for flag in known.flags}
    if len(flags) != 2:
        raise InputError("a detour problem needs a level with a flag for each team")
    home, flag = flags[True], flags[False]
    if start is None:
        start = next((spot.node for spot in known.starts if spot.team in (team, None)), home)
    items, places, heals = _medkits(known)
    # The model has one cap for all medkits, so where they differ it must be the lowest.
    cap = min((rules.HEALS_UP_TO[known.items[i].kind] for i in items), default=rules.FULL_HEALTH)
    named = np.append(places, [start, flag, home])

    if graph == "full":
        stops, (rows, path) = np.ones(len(known.points), np.bool_), _nav_edges(known, named)
    else:
        stops = _stops(known, named)
        found = crossings(known, stops, cap)
        rows, path = found.rows, found.path
    if known.drain:
        rows[:, 3] += fetching_drain(known, items, flag, rows[:, :2])

    number = np.cumsum(stops) - 1
    problem = DetourProblem(
        health=min(health, cap),
        max_health=cap,
        start=int(number[start]),
        flag=int(number[flag]),
        home=int(number[home]),
        edges=np.hstack([number[rows[:, :2]], rows[:, 2:]]),
        medkits=np.column_stack([number[places], heals]),
        has_flag=has_flag,
        taken=tuple(np.flatnonzero(np.isin(items, list(taken))).tolist()),
    )
    return DetourTask(known, problem, np.flatnonzero(stops), items, path)


def _medkits(known: KnownMap) -> Ints:
    """Three rows: the items that heal, their nav points, and by how much."""
    healing = [
        (index, item.node, rules.HEALS[item.kind])
        for index, item in enumerate(known.items)
        if item.kind in rules.HEALS
    ]
    return np.array(healing, np.int64).reshape(-1, 3).T


def _nav_edges(known: KnownMap, named: Ints) -> tuple[Ints, Callable[[int], list[int]]]:
    rows = np.column_stack([known.edges[:, :2], edge_costs(known), edge_damage(known, named)])
    return rows, lambda edge: [int(known.edges[edge, 1])]


def _stops(known: KnownMap, needed: Ints) -> Mask:
    """The nav points that the problem names, and all dry ground but its dead ends."""
    origins, targets = known.edges[:, :2].T
    origin, target = np.concatenate([origins, targets]), np.concatenate([targets, origins])
    a_neighbour = np.zeros(len(known.points), np.int64)
    a_neighbour[origin] = target
    leads_on = np.bincount(origin[target != a_neighbour[origin]], minlength=len(known.points)) > 0
    # Leaving the water and turning straight back costs a fresh hit, so a dead end never pays.
    stops: Mask = safe_points(known) & leads_on
    stops[needed] = True
    return stops
