"""A level as the tables that the step works on."""

from typing import Any

import numpy as np

from botbench.core import rules
from botbench.core.level import Level
from botbench.sim import records
from botbench.sim.grid import build_grid
from botbench.sim.records import Arena, Table

SHELL_THICKNESS = 1024.0
ITEM_HEIGHT = 68.0
FLAG_HEIGHT = 110.0
VIAL_REACH = rules.BODY_RADIUS + 24.0
MAX_EVENTS = 1024


def build_arena(level: Level) -> Arena:
    """Contacts are numbered through the items, then the liquids, then the islands."""
    things = np.concatenate(
        [
            _items(level),
            _flags(level),
            _things(records.WALL, np.concatenate([_shell(level), level.solids])),
            _things(records.ISLAND, level.islands, len(level.items) + len(level.volumes)),
            _things(records.LIFT, [lift.platform for lift in level.lifts]),
            _liquids(level),
        ]
    )
    corner, extent = np.array(level.room[:2]), np.subtract(level.room[3:5], level.room[:2])
    reach = np.where(things["kind"] == records.FLAG, np.inf, things["reach"])  # Flags move.
    areas = [things["x0"] - reach, things["y0"] - reach, things["x1"] + reach, things["y1"] + reach]
    grid = build_grid(np.column_stack(areas) - np.tile(corner, 2), extent)
    physics = level.physics
    settings = (*physics.gravity, physics.terminal_velocity, *corner, *grid[:3], physics.drain, 0)
    return Arena(
        np.array([settings], records.SETTINGS),
        things,
        grid.starts,
        grid.things,
        *_lifts(level),
        np.zeros(MAX_EVENTS, records.EVENT),
    )


def contact_count(level: Level) -> int:
    return len(level.items) + len(level.volumes) + len(level.islands)


def upright(position: Any, height: float) -> tuple[float, ...]:
    """The box of something thin that stands at `position`."""
    x, y, z = position
    return x, y, z, x, y, z + height


def _things(kind: int, boxes: Any, first_contact: int = 0) -> Table:
    things = np.zeros(len(boxes), records.THING)
    columns = np.reshape(boxes, (-1, 6)).T
    for name, column in zip(records.BOX, columns, strict=True):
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
    things = _things(records.ITEM, [upright(item.position, ITEM_HEIGHT) for item in level.items])
    things["amount"] = [rules.HEALS.get(item.kind, 0) for item in level.items]
    things["cap"] = [rules.HEALS_UP_TO.get(item.kind, 0) for item in level.items]
    vials = [item.kind == "mini_health_pack" for item in level.items]
    things["reach"] = np.where(vials, VIAL_REACH, rules.PICKUP_REACH)
    return things


def _flags(level: Level) -> Table:
    """In team order. `Flags` puts them in their places."""
    things = _things(records.FLAG, np.zeros((len(level.flags), 6)))
    things["reach"] = rules.FLAG_REACH
    return things


def _liquids(level: Level) -> Table:
    boxes = [volume.boxes for volume in level.volumes]
    things = _things(records.LIQUID, np.concatenate([np.empty((0, 6)), *boxes]))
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
    return np.array(rows, records.LIFT_STATE), np.array(stops, np.float64)
