"""Measuring what a server does not describe: islands, the size of lifts, and what hurts where.

Traces find the geometry. No message tells where the water is, but a pain volume hurts at first
touch, and a bot may choose where it spawns. So a probe spawns at every nav point and at a few
places along every edge, and bisects between a wet place and a dry one to find the shore.
"""

from collections.abc import Callable
from itertools import pairwise
from math import ceil, dist

import numpy as np

from botbench.core import rules
from botbench.core.errors import Failure
from botbench.core.known_map import KnownMap
from botbench.core.level import Lift, Travel
from botbench.core.sweep import Floats
from botbench.sim.protocol import Point
from botbench.ut2004.actors import BODY_CENTRE, raised
from botbench.ut2004.client.handshake import DeclaredMap
from botbench.ut2004.client.link import Link
from botbench.ut2004.protocol import encode

SPACING = 160.0
MOST_PIECES = 16
PRECISION = 0.5

Pain = Callable[[Point], int]
TRACES_AT_ONCE = 64
STRIDE = 16.0
"""Islands with a narrower gap between them are taken for one."""
WIDEST_ISLAND = 8192.0
WIDEST_LIFT = 1024.0
SKIN = np.array([0.0, 0.0, 8.0])
SIDES = np.array([[-1.0, 0, 0], [0, -1.0, 0], [1.0, 0, 0], [0, 1.0, 0]])


class DamageProbe:
    def __init__(self, link: Link, name: str, flags: list[Point]) -> None:
        self._link, self._flags = link, flags
        self.ground_friction = KnownMap.ground_friction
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
        for message in (each for each in messages if each.name == "VCH"):
            self.ground_friction = message.number("GroundFriction", self.ground_friction)
        hits = sum(message.number("Damage") for message in messages if message.name == "DAM")
        # The game may deal the first hit before the new body is connected to its bot.
        lost = rules.FULL_HEALTH - messages[-1].number("Health", rules.FULL_HEALTH)
        return int(hits or max(lost, 0))


def measure_map(link: Link, declared: DeclaredMap, name: str) -> KnownMap:
    """Complete the declared map. The link is used up: its bot has been the probe."""
    if not declared.points:
        raise Failure(f"{link.place} has sent no nav points")
    points = np.array(declared.points)
    edges = np.array(declared.edges, np.int64).reshape(-1, 3)
    islands, lifts = measure_islands(link, declared), measure_lifts(link, declared)
    flags = declared.flags
    probe = DamageProbe(link, name, [declared.points[flag.node] for flag in flags])
    pains = [probe.pain_at(point) for point in declared.points]
    drain = min(pains)

    def hazard_at(place: Point) -> int:
        return max(probe.pain_at(place) - drain, 0)

    crossings = {}
    for start, end in {tuple(sorted(e[:2])) for e in declared.edges if e[2] == Travel.WALK}:
        ends = pains[start] - drain, pains[end] - drain
        # A plan with detours depends on every puddle, so that survey is the finer.
        pieces = min(ceil(dist(points[start], points[end]) / SPACING), MOST_PIECES if flags else 2)
        crossing = _cross(points[start], points[end], ends, max(pieces, 1), hazard_at)
        crossings[start, end] = crossings[end, start] = crossing
    measured = np.reshape([crossings.get(edge[:2], (0, 0)) for edge in declared.edges], (-1, 2))
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    return KnownMap(
        points=points,
        wet_points=np.array(pains) > drain,
        edges=edges,
        lengths=lengths,
        wet_lengths=measured[:, 0] * lengths,
        hazards=measured[:, 1].astype(np.int64),
        drain=drain,
        items=tuple(declared.items),
        starts=declared.starts,
        flags=flags,
        lifts=lifts,
        islands=islands,
        ground_friction=probe.ground_friction,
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


def trace(link: Link, starts: Floats, ends: Floats) -> Floats:
    """Where each line first meets something solid, or else its end."""
    reached = ends.copy()
    for first in range(0, len(starts), TRACES_AT_ONCE):
        rows = range(len(starts))[first : first + TRACES_AT_ONCE]
        for row in rows:
            line = {"From": tuple(starts[row].tolist()), "To": tuple(ends[row].tolist())}
            link.send(encode("TRACE", Id=row, **line, TraceActors=False))
        link.send(encode("PING"))
        for answer in link.until("PONG"):
            row, hit = int(answer.number("Id", -1)), answer.vector("HitLocation")
            if answer.name == "TRC" and row in rows and answer.truth("Result") and hit:
                reached[row] = hit
    return reached


def measure_islands(link: Link, declared: DeclaredMap) -> Floats:
    """An island is under each nav point from which one cannot walk anywhere."""
    walkers = {node for *ends, travel in declared.edges if travel != Travel.JUMP for node in ends}
    tops = np.reshape(
        [at for node, at in enumerate(declared.points) if node not in walkers], (-1, 3)
    )
    centres, outward = np.repeat(tops, 4, axis=0), np.tile(SIDES, (len(tops), 1))
    walls = trace(link, centres + SKIN, centres + SKIN + WIDEST_ISLAND * outward)
    room = np.linalg.norm((walls - centres)[:, :2], axis=1, keepdims=True)

    # Step outward until there is nothing underfoot, and then look back at the island's side.
    beyond, on_top = centres.copy(), np.ones(len(centres), np.bool_)
    reach = 0.0
    while on_top.any():
        reach += STRIDE
        beyond[on_top] = (centres + np.minimum(reach, room) * outward)[on_top]
        ground = trace(link, beyond[on_top] + SKIN, beyond[on_top] - 2 * SKIN)
        on_top[on_top] = (ground[:, 2] > beyond[on_top, 2] - SKIN[2]) & (reach < room[on_top, 0])
    shores = trace(link, beyond - SKIN, centres - SKIN).reshape(-1, 4, 3)
    beds = trace(link, beyond - SKIN, beyond - [0, 0, WIDEST_ISLAND]).reshape(-1, 4, 3)
    low, high = shores.min(axis=1)[:, :2], shores.max(axis=1)[:, :2]
    return np.column_stack([low, beds.min(axis=1)[:, 2], high, tops[:, 2]])


def measure_lifts(link: Link, declared: DeclaredMap) -> tuple[Lift, ...]:
    """A platform is as wide as the hole that it rises through."""
    lifts = []
    for nodes, mover in declared.shafts:
        in_hole = np.tile(np.array(declared.points[nodes[1]]) - SKIN, (4, 1))
        rims = trace(link, in_hole, in_hole + WIDEST_LIFT / 2 * SIDES)
        (x0, y0, _), (x1, y1, _) = rims.min(axis=0), rims.max(axis=0)
        floor = declared.points[nodes[0]][2]
        lift = Lift(
            platform=(x0, y0, floor - 2 * SKIN[2], x1, y1, floor),
            nodes=tuple(nodes),
            move_seconds=max(mover.number("MoveTime", 1.0), 0.01),
            wait_seconds=max(mover.number("OpenTime", 2.0), 0.01),
        )
        lifts.append(lift)
    return tuple(lifts)
