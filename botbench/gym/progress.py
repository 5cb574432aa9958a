"""How far an agent has got on its way to the flag and back."""

from math import hypot, inf, sqrt

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from botbench.core.compiling import kernel
from botbench.core.level import Level
from botbench.core.ranges import Floats
from botbench.core.rules import HEALS
from botbench.sim.protocol import Point

WAY_PAY, MEDKITS_PAY = 0.2, 0.75
"""What the whole way, and all medkits together, are worth on each of the two legs."""
MEDKIT_RANGE = 768.0


class FlagProgress:
    """The way covered, and how near the agent has come to each medkit.

    Paying for the way alone teaches an agent to run straight and drown. Only the nearest approach
    to a medkit counts, so that no round trip earns anything.
    """

    def __init__(self, level: Level) -> None:
        points, (origins, targets) = level.nav.points[:, :2], level.nav.edges[:, :2].T
        lengths = np.linalg.norm(points[origins] - points[targets], axis=1)
        backwards = csr_array((lengths, (targets, origins)), (len(points), len(points)))
        home, flag = (each.node for each in sorted(level.flags, key=lambda each: each.team))
        left, following = dijkstra(backwards, indices=[flag, home], return_predecessors=True)
        self._length = left[0, home]
        # For each leg and nav point: where it is, where the next one is, and the way from there.
        following = np.where(following < 0, np.arange(len(points)), following)
        self._legs = [
            np.column_stack([points, points[ahead], way[ahead]])
            for way, ahead in zip(left, following, strict=True)
        ]
        medkits = [item.position[:2] for item in level.items if item.kind in HEALS]
        self._medkits = np.array(medkits).reshape(-1, 2)
        self._nearness = np.zeros((2, len(medkits)))

    def reset(self) -> None:
        self._nearness.fill(0)

    def update(self, position: Point, has_flag: bool) -> float:
        x, y, _ = position
        way = 1 + has_flag - _way_left(self._legs[has_flag], x, y) / self._length
        nearness = _approach(self._medkits, self._nearness, int(has_flag), x, y)
        return WAY_PAY * way + MEDKITS_PAY * nearness


@kernel
def _approach(medkits: Floats, nearness: Floats, leg: int, x: float, y: float) -> float:
    """Raise each medkit's nearness, from 0 to 1, on this leg. Return the sum of the legs' means."""
    total = 0.0
    for medkit in range(len(medkits)):
        distance = sqrt((medkits[medkit, 0] - x) ** 2 + (medkits[medkit, 1] - y) ** 2)
        nearness[leg, medkit] = max(nearness[leg, medkit], 1 - distance / MEDKIT_RANGE)
        total += nearness[0, medkit] + nearness[1, medkit]
    return total / max(len(medkits), 1)


@kernel
def _way_left(leg: Floats, x: float, y: float) -> float:
    """Straight to the nav point after the nearest one, and from there along the graph."""
    nearest, least = 0, inf
    for point in range(len(leg)):
        squared = (leg[point, 0] - x) ** 2 + (leg[point, 1] - y) ** 2
        if squared < least and leg[point, 4] < inf:
            nearest, least = point, squared
    return hypot(leg[nearest, 2] - x, leg[nearest, 3] - y) + leg[nearest, 4]
