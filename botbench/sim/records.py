"""The tables that the simulator's compiled step reads and writes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import step

Record = Any
"""One row of a table, with its columns as attributes."""
Table = NDArray[np.void]
Indices = NDArray[np.int32]


def _columns(reals: str, whole: str) -> np.dtype[np.void]:
    return np.dtype([(n, "f8") for n in reals.split()] + [(n, "i8") for n in whole.split()])


WALL, ISLAND, LIFT, LIQUID, ITEM, FLAG = range(6)
"""Kinds of thing. Those up to `LIFT` are solid."""

BOX = ["x0", "y0", "z0", "x1", "y1", "z1"]
THING = _columns("x0 y0 z0 x1 y1 z1 reach back_at", "kind index contact amount cap")
"""A box that a body touches from `reach` away. `index` is its place in the level's own list.

`amount` is a liquid's damage, or what an item heals up to `cap`. A taken item is `back_at` a time.
"""

LIFT_STATE = _columns("started move_seconds wait_seconds", "first_stop legs")

BODY = _columns(
    "x y z vx vy vz distance run_x run_y face_x face_y first_x first_y then_x then_y "
    "jump_speed second_speed second_at born wake_at",
    "health grounded islands alive legs leaps sliding at_ceiling volume drain_hits moment",
)
"""`run` is the horizontal velocity that it wants, and `v` what the walls leave of it.

`legs` counts the points of its move still to reach, which a body that `leaps` forgets on taking
off. A timer needs it looked at by `wake_at`.
"""

CONTACT = _columns("since", "moment count")
"""When a body began to touch a thing, the last moment that it did, and the hits or visits."""

EVENT = _columns("time", "kind index amount")
DAMAGED, DIED, PICKED_UP, FELL, LANDED, BUMPED, TOUCHED_FLAG = range(7)
DRAIN, FALL = -1, -2
"""Causes of damage, beside the indices of liquids."""

SETTINGS = _columns(
    "gravity_x gravity_y gravity_z terminal_velocity grid_x grid_y cell_size",
    "columns rows drain event_count",
)


class Arena(NamedTuple):
    settings: Table
    things: Table
    cell_starts: Indices
    cell_things: Indices
    lifts: Table
    lift_stops: NDArray[np.float64]
    events: Table


@step
def emit(arena: Arena, time: float, kind: int, index: int, amount: int) -> None:
    settings = arena.settings[0]
    if settings.event_count < len(arena.events):
        event = arena.events[settings.event_count]
        event.time, event.kind, event.index, event.amount = time, kind, index, amount
        settings.event_count += 1
