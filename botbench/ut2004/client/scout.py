"""Measuring what hurts, and where.

No message tells where the water is. But a pain volume hurts at first touch, and a bot may choose
where it spawns. So a scout spawns at every nav point and at a few places along every edge, and
halves the gap between a wet place and a dry one until it has found the shore.
"""

from collections.abc import Callable
from itertools import pairwise
from math import ceil, dist

import numpy as np

from botbench.core import rules
from botbench.core.errors import Failure
from botbench.core.known_map import KnownMap
from botbench.core.level import Travel
from botbench.sim.protocol import Point
from botbench.ut2004.codec import encode
from botbench.ut2004.heights import BODY_CENTRE, raised
from botbench.ut2004.link import Link
from botbench.ut2004.outline import Outline
from botbench.ut2004.terrain import measure_islands, measure_lifts

SPACING = 160.0
MOST_PIECES = 16
PRECISION = 0.5

Pain = Callable[[Point], int]


class Scout:
    def __init__(self, link: Link, name: str, flags: list[Point]) -> None:
        self._link, self._flags = link, flags
        own_way = {"ManualSpawn": True, "AutoPickupOff": True, "Scout": True}
        link.send(encode("INIT", Name=f"{name}-scout", **own_way) + encode("CONF", VisionTime=0.05))

    def pain_at(self, place: Point) -> int:
        """The damage of arriving there. A real game's flags must not be touched, and are dry."""
        if any(dist(place, flag) <= rules.FLAG_REACH for flag in self._flags):
            return 0
        self._link.send(
            encode("RESPAWN", StartLocation=raised(place, BODY_CENTRE)) + encode("PING")
        )
        messages = list(self._link.until("PONG"))
        names = [message.name for message in messages]
        if "SPW" not in names:
            return 0  # The place is blocked.
        messages = messages[names.index("SPW") :]
        while not any(message.name in ("SLF", "DIE") for message in messages):
            messages.append(self._link.receive())
        hits = sum(message.number("Damage") for message in messages if message.name == "DAM")
        # The game may deal the first hit before the new body is connected to its bot.
        lost = rules.FULL_HEALTH - messages[-1].number("Health", rules.FULL_HEALTH)
        return int(hits or max(lost, 0))


def measure_map(link: Link, outline: Outline, name: str) -> KnownMap:
    """Complete the outline. The link is used up: its bot has been the scout."""
    if not outline.points:
        raise Failure(f"{link.place} has sent no nav points")
    points = np.array(outline.points)
    edges = np.array(outline.edges, np.int64).reshape(-1, 3)
    islands, lifts, flags = (
        measure_islands(link, outline),
        measure_lifts(link, outline),
        outline.flags,
    )
    scout = Scout(link, name, [outline.points[flag.node] for flag in flags])
    pains = [scout.pain_at(point) for point in outline.points]
    drain = min(pains)

    def hazard_at(place: Point) -> int:
        return max(scout.pain_at(place) - drain, 0)

    crossings = {}
    for start, end in {tuple(sorted(e[:2])) for e in outline.edges if e[2] == Travel.WALK}:
        ends = pains[start] - drain, pains[end] - drain
        # A plan with detours depends on every puddle, so that survey is the finer.
        pieces = min(ceil(dist(points[start], points[end]) / SPACING), MOST_PIECES if flags else 2)
        crossing = _cross(points[start], points[end], ends, max(pieces, 1), hazard_at)
        crossings[start, end] = crossings[end, start] = crossing
    measured = np.reshape([crossings.get(edge[:2], (0, 0)) for edge in outline.edges], (-1, 2))
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    return KnownMap(
        points=points,
        wet_points=np.array(pains) > drain,
        edges=edges,
        lengths=lengths,
        wet_lengths=measured[:, 0] * lengths,
        hazards=measured[:, 1].astype(np.int64),
        drain=drain,
        items=tuple(outline.items),
        starts=outline.starts,
        flags=flags,
        lifts=lifts,
        islands=islands,
    )


def _cross(
    start: np.ndarray, end: np.ndarray, at_ends: tuple[int, int], pieces: int, hazard_at: Pain
) -> tuple[float, int]:
    """The share of an edge that is wet, rounded up, and the worst damage on it."""

    def hazard(share: float) -> int:
        return hazard_at(tuple((start + share * (end - start)).tolist()))

    def last_dry(dry: float, wet: float) -> float:
        while abs(wet - dry) * dist(start, end) > PRECISION:
            middle = (dry + wet) / 2
            dry, wet = (dry, middle) if hazard(middle) else (middle, wet)
        return dry

    shares = np.linspace(0, 1, pieces + 1).tolist()
    hazards = [at_ends[0], *map(hazard, shares[1:-1]), at_ends[1]]
    wet_share = 0.0
    for (here, there), (wet_here, wet_there) in zip(
        pairwise(shares), pairwise(hazards), strict=True
    ):
        if wet_here or wet_there:
            begins = here if wet_here else last_dry(here, there)
            wet_share += (there if wet_there else last_dry(there, here)) - begins
    return min(wet_share, 1.0), max(hazards)
