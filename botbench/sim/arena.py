"""A level as the tables that the compiled step reads and writes.

A grid over the floor plan lists the things near each place, so a step costs the same on a level of
any size.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core import rules
from botbench.core.compiling import step
from botbench.core.level import Level
from botbench.core.ranges import spread
from botbench.core.sweep import Floats

Record = Any
"""One row of a table, with its columns as attributes."""
Table = NDArray[np.void]
Indices = NDArray[np.int32]

SHELL_THICKNESS = 1024.0
ITEM_HEIGHT = 68.0
FLAG_HEIGHT = 110.0
VIAL_REACH = rules.BODY_RADIUS + 24.0
MAX_EVENTS = 1024
ROUNDING = 1e-3
"""Lengths and speeds below this are rounding."""

HORIZON = 128.0
"""A cell lists everything that a body in it can touch within this much travel."""
SMALLEST_CELL = 256.0
ENTRIES_PER_THING = 32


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
    "x y z vx vy vz ax ay glide_x glide_y steer_at distance face_x face_y "
    "first_x first_y then_x then_y jump_speed second_speed second_at born bump_ends wake_at",
    "health grounded islands alive legs at_ceiling volume drain_hits moment",
)
"""Until `steer_at` it accelerates by `a`, and moves at `glide`, its mean velocity in that time.

`legs` counts the points of its move still to reach. A timer needs it looked at by `wake_at`.
"""

CONTACT = _columns("since", "moment count")
"""When a body began to touch a thing, the last moment that it did, and the hits or visits."""

EVENT = _columns("time", "kind index amount")
DAMAGED, DIED, PICKED_UP, FELL, LANDED, BUMPED, TOUCHED_FLAG = range(7)
DRAIN, FALL = -1, -2
"""Causes of damage, beside the indices of liquids."""

SETTINGS = _columns(
    "gravity_x gravity_y gravity_z terminal_velocity friction grid_x grid_y cell_size",
    "columns rows drain event_count",
)


class Arena(NamedTuple):
    settings: Table
    things: Table
    cell_starts: Indices
    cell_things: Indices
    lifts: Table
    lift_stops: Floats
    events: Table


@step
def emit(arena: Arena, time: float, kind: int, index: int, amount: int) -> None:
    settings = arena.settings[0]
    if settings.event_count < len(arena.events):
        event = arena.events[settings.event_count]
        event.time, event.kind, event.index, event.amount = time, kind, index, amount
        settings.event_count += 1


def build_arena(level: Level) -> Arena:
    """Contacts are numbered through the items, then the liquids, then the islands."""
    things = np.concatenate(
        [
            _items(level),
            _flags(level),
            _things(WALL, np.concatenate([_shell(level), level.solids])),
            _things(ISLAND, level.islands, len(level.items) + len(level.volumes)),
            _things(LIFT, [lift.platform for lift in level.lifts]),
            _liquids(level),
        ]
    )
    corner, extent = np.array(level.room[:2]), np.subtract(level.room[3:5], level.room[:2])
    reach = np.where(things["kind"] == FLAG, np.inf, things["reach"])  # Flags move.
    areas = [things["x0"] - reach, things["y0"] - reach, things["x1"] + reach, things["y1"] + reach]
    shape, starts, members = _grid(np.column_stack(areas) - np.tile(corner, 2), extent)
    physics = level.physics
    forces = (*physics.gravity, physics.terminal_velocity, physics.ground_friction)
    settings = (*forces, *corner, *shape, physics.drain, 0)
    return Arena(
        np.array([settings], SETTINGS),
        things,
        starts,
        members,
        *_lifts(level),
        np.zeros(MAX_EVENTS, EVENT),
    )


def contact_count(level: Level) -> int:
    return len(level.items) + len(level.volumes) + len(level.islands)


def upright(position: Any, height: float) -> tuple[float, ...]:
    """The box of something thin that stands at `position`."""
    x, y, z = position
    return x, y, z, x, y, z + height


def _things(kind: int, boxes: Any, first_contact: int = 0) -> Table:
    things = np.zeros(len(boxes), THING)
    columns = np.reshape(boxes, (-1, 6)).T
    for name, column in zip(BOX, columns, strict=True):
        things[name] = column
    things["kind"], things["reach"] = kind, rules.BODY_RADIUS
    things["index"] = np.arange(len(boxes))
    things["contact"] = first_contact + things["index"]
    return things


def _shell(level: Level) -> np.ndarray:
    """The room's floor, ceiling and four walls as six boxes."""
    room = np.array(level.room)
    boxes = np.tile(room + np.repeat([-SHELL_THICKNESS, SHELL_THICKNESS], 3), (6, 1))
    for side in range(6):
        boxes[side, (side + 3) % 6] = room[side]
    return boxes


def _items(level: Level) -> Table:
    things = _things(ITEM, [upright(item.position, ITEM_HEIGHT) for item in level.items])
    things["amount"] = [rules.HEALS.get(item.kind, 0) for item in level.items]
    things["cap"] = [rules.HEALS_UP_TO.get(item.kind, 0) for item in level.items]
    vials = [item.kind == "mini_health_pack" for item in level.items]
    things["reach"] = np.where(vials, VIAL_REACH, rules.PICKUP_REACH)
    return things


def _flags(level: Level) -> Table:
    """In team order. The world puts them in their places."""
    things = _things(FLAG, np.zeros((len(level.flags), 6)))
    things["reach"] = rules.FLAG_REACH
    return things


def _liquids(level: Level) -> Table:
    boxes = [volume.boxes for volume in level.volumes]
    things = _things(LIQUID, np.concatenate([np.empty((0, 6)), *boxes]))
    things["index"] = np.repeat(np.arange(len(boxes)), [len(shape) for shape in boxes] or 0)
    things["contact"] = len(level.items) + things["index"]
    things["amount"] = np.array([volume.damage for volume in level.volumes])[things["index"]]
    return things


def _lifts(level: Level) -> tuple[Table, np.ndarray]:
    rows: list[tuple[float, ...]] = []
    stops: list[float] = []
    for lift in level.lifts:
        legs = len(lift.nodes) - 1
        rows.append((-np.inf, lift.move_seconds, lift.wait_seconds, len(stops), legs))
        stops += [lift.platform[5], *level.nav.points[list(lift.nodes[1:]), 2]]
    return np.array(rows, LIFT_STATE), np.array(stops, np.float64)


def _grid(areas: Floats, extent: Floats) -> tuple[tuple[float, int, int], Indices, Indices]:
    """Index rectangles (low x, y, high x, y) that lie on a plan from zero to `extent`."""
    areas = np.clip(areas + HORIZON * np.array([-1, -1, 1, 1]), 0, np.tile(extent, 2))
    size = SMALLEST_CELL
    while _spans(areas, size).prod(axis=1).sum() > ENTRIES_PER_THING * len(areas) + 2**14:
        size *= 2
    columns, rows = (extent // size + 1).astype(int).tolist()
    low, spans = (areas[:, :2] // size).astype(int), _spans(areas, size).astype(int)
    things, rank = spread(np.zeros(len(areas), np.int64), spans.prod(axis=1))
    row, column = np.divmod(rank, spans[things, 0])
    cells = (low[things, 1] + row) * columns + low[things, 0] + column
    order = np.argsort(cells, kind="stable")
    starts = np.searchsorted(cells[order], np.arange(columns * rows + 1)).astype(np.int32)
    return (size, columns, rows), starts, things[order].astype(np.int32)


def _spans(areas: Floats, size: float) -> Floats:
    return areas[:, 2:] // size - areas[:, :2] // size + 1


@step
def things_near(arena: Arena, x: float, y: float) -> range:
    """The slots of a place's cell, for `thing_in`."""
    grid = arena.settings[0]
    column = min(max(int((x - grid.grid_x) / grid.cell_size), 0), grid.columns - 1)
    row = min(max(int((y - grid.grid_y) / grid.cell_size), 0), grid.rows - 1)
    cell = row * grid.columns + column
    return range(arena.cell_starts[cell], arena.cell_starts[cell + 1])


@step
def thing_in(arena: Arena, slot: int) -> Record:
    return arena.things[arena.cell_things[slot]]
