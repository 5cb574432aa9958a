"""Measuring with traces what a server does not describe: islands, and the size of lifts."""

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Lift, Travel
from botbench.ut2004.codec import encode
from botbench.ut2004.link import Link
from botbench.ut2004.outline import Outline

Floats = NDArray[np.float64]

TRACES_AT_ONCE = 64
STRIDE = 16.0
"""Islands with a narrower gap between them are taken for one."""
WIDEST_ISLAND = 8192.0
WIDEST_LIFT = 1024.0
SKIN = np.array([0.0, 0.0, 8.0])
SIDES = np.array([[-1.0, 0, 0], [0, -1.0, 0], [1.0, 0, 0], [0, 1.0, 0]])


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


def measure_islands(link: Link, outline: Outline) -> Floats:
    """An island is under each nav point from which one cannot walk anywhere."""
    walkers = {node for *ends, travel in outline.edges if travel != Travel.JUMP for node in ends}
    tops = np.reshape(
        [at for node, at in enumerate(outline.points) if node not in walkers], (-1, 3)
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


def measure_lifts(link: Link, outline: Outline) -> tuple[Lift, ...]:
    """A platform is as wide as the hole that it rises through."""
    lifts = []
    for nodes, mover in outline.shafts:
        in_hole = np.tile(np.array(outline.points[nodes[1]]) - SKIN, (4, 1))
        rims = trace(link, in_hole, in_hole + WIDEST_LIFT / 2 * SIDES)
        (x0, y0, _), (x1, y1, _) = rims.min(axis=0), rims.max(axis=0)
        floor = outline.points[nodes[0]][2]
        lift = Lift(
            platform=(x0, y0, floor - 2 * SKIN[2], x1, y1, floor),
            nodes=tuple(nodes),
            move_seconds=max(mover.number("MoveTime", 1.0), 0.01),
            wait_seconds=max(mover.number("OpenTime", 2.0), 0.01),
        )
        lifts.append(lift)
    return tuple(lifts)
