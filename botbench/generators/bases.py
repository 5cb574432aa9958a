"""The two teams' flags and starts."""

from dataclasses import dataclass

import numpy as np

from botbench.core.level import Flag, NavGraph, Start, Team
from botbench.core.sweep import Floats
from botbench.generators.grid import both_ways

_TEAMS: tuple[Team, Team] = (0, 1)


@dataclass(frozen=True)
class Bases:
    nav: NavGraph
    flags: tuple[Flag, ...]
    starts: tuple[Start, ...]


def add_bases(nav: NavGraph, flag_nodes: tuple[int, int], spare_spots: Floats) -> Bases:
    """Each team starts at its flag, or at a spare spot that leads only there.

    `spare_spots` holds, for red and then for blue, rows of x, y, z measured from the flag.
    """
    each = spare_spots.shape[1]
    spares = len(nav.points) + np.arange(2 * each).reshape(2, each)
    points = nav.points[list(flag_nodes), None] + spare_spots
    links = np.column_stack([np.repeat(flag_nodes, each), spares.ravel()])
    return Bases(
        nav=NavGraph(
            points=np.vstack([nav.points, *points]), edges=np.vstack([nav.edges, both_ways(links)])
        ),
        flags=tuple(Flag(node=flag_nodes[team], team=team) for team in _TEAMS),
        starts=tuple(
            Start(node=node, team=team)
            for team in _TEAMS
            for node in [flag_nodes[team], *spares[team].tolist()]
        ),
    )
