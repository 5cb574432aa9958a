"""The observation: the agent's own state, the nearest targets and the terrain around it.

All of it follows from what the bot protocol shows and from the walls. The terrain is cut from a
raster that is painted once for each level, so a step costs one compiled call.
"""

from math import inf

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.core.level import Level
from botbench.core.rules import RESPAWN_SECONDS, RUN_SPEED, STEP_HEIGHT, SUPER_HEALTH
from botbench.draw.top_view import NAMES, rasterise, top_view
from botbench.sim import arena
from botbench.sim.arena import Record, Table
from botbench.sim.world import Player

OWN = 13
TARGETS = 8
PATCH = 11
SIZE = OWN + 4 * TARGETS + PATCH * PATCH

TARGET_RANGE_TILES = 32
MAX_TILES = 2**26
_TERRAIN = {"wall": 1.0, "lift": 0.5, "water": -0.5, "acid": -1.0, "lava": -1.0}
_VALUES = np.array([_TERRAIN.get(name, 0.0) for name in NAMES], np.float32)
_FRAME = np.dtype([(name, "f8") for name in ("x0", "y0", "z0", "x1", "y1", "z1", "tile", "range")])

Floats = NDArray[np.float64]
Features = NDArray[np.float32]


class Sensor:
    def __init__(self, player: Player, tile: float) -> None:
        level, things = player.world.level, player.world.arena.things
        extent = np.subtract(level.room[3:5], level.room[:2])
        while len(level.floors) * np.prod(extent / tile + 1) > MAX_TILES:
            tile *= 2
        flags = sorted(level.flags, key=lambda flag: flag.team)
        is_medkit = (things["kind"] == arena.ITEM) & (things["amount"] > 0)
        is_target = things["kind"] == arena.ISLAND if len(level.islands) else is_medkit
        self._player = player
        self._tables = (
            player.body,
            player.contacts,
            things,
            np.flatnonzero(is_target),
            np.array([(*level.room, tile, tile * TARGET_RANGE_TILES)], _FRAME),
            level.nav.points[[flag.node for flag in flags]],
            np.array(level.floors),
            _terrain(level, tile, extent),
        )

    def read(self, share_left: float) -> Features:
        features, player = np.zeros(SIZE, np.float32), self._player
        _observe(*self._tables, player.world.time, share_left, player.flag is not None, features)
        return features


def _terrain(level: Level, tile: float, extent: Floats) -> NDArray[np.uint8]:
    """With a border of wall, so that a patch never reaches past the raster."""
    columns, rows = (extent // tile + PATCH).astype(int).tolist()
    corner = np.subtract(level.room[:2], PATCH // 2 * tile)
    floors = top_view(level)
    return np.stack([rasterise(floor.areas, corner, tile, (columns, rows)) for floor in floors])


@kernel
def _observe(
    bodies: Table,
    contacts: Table,
    things: Table,
    targets: NDArray[np.int64],
    frames: Table,
    flags: Floats,
    floors: Floats,
    terrain: NDArray[np.uint8],
    now: float,
    share_left: float,
    has_flag: bool,
    features: Features,
) -> None:
    body, frame = bodies[0], frames[0]
    _own_state(body, frame, features)
    features[9], features[10] = share_left, has_flag
    if len(flags):
        goal, side = 0 if has_flag else 1, max(frame.x1 - frame.x0, frame.y1 - frame.y0)
        features[11], features[12] = (
            (flags[goal, 0] - body.x) / side,
            (flags[goal, 1] - body.y) / side,
        )
    _nearest_targets(body, contacts, things, targets, frame.range, now, features[OWN:])
    _patch(body, frame, floors, terrain, features[OWN + 4 * TARGETS :])
    for i in range(OWN + 4 * TARGETS):
        features[i] = min(max(features[i], -1), 1)


@step
def _own_state(body: Record, frame: Record, features: Features) -> None:
    features[0] = (body.x - frame.x0) / (frame.x1 - frame.x0)
    features[1] = (body.y - frame.y0) / (frame.y1 - frame.y0)
    features[2] = (body.z - frame.z0) / (frame.z1 - frame.z0)
    features[3], features[4], features[5] = (
        body.vx / RUN_SPEED,
        body.vy / RUN_SPEED,
        body.vz / RUN_SPEED,
    )
    features[6], features[7], features[8] = (
        body.health / SUPER_HEALTH,
        body.grounded,
        body.volume >= 0,
    )


@step
def _nearest_targets(
    body: Record,
    contacts: Table,
    things: Table,
    targets: NDArray[np.int64],
    reach: float,
    now: float,
    slots: Features,
) -> None:
    """An insertion sort straight into the slots, nearest first."""
    filled, farthest = 0, inf
    for index in targets:
        thing = things[index]
        is_island = thing.kind == arena.ISLAND
        dx = ((thing.x0 + thing.x1) / 2 - body.x) / reach
        dy = ((thing.y0 + thing.y1) / 2 - body.y) / reach
        dz = ((thing.z1 if is_island else thing.z0) - body.z) / reach
        distance = dx * dx + dy * dy + dz * dz
        if distance >= farthest:
            continue
        filled = min(filled + 1, TARGETS)
        at = 4 * (filled - 1)
        while at > 0 and _distance_in(slots, at - 4) > distance:
            for part in range(at, at + 4):
                slots[part] = slots[part - 4]
            at -= 4
        slots[at], slots[at + 1], slots[at + 2] = dx, dy, dz
        if is_island:
            slots[at + 3] = -1 if contacts[thing.contact].count else 1
        else:
            slots[at + 3] = 1 if thing.back_at <= now else (now - thing.back_at) / RESPAWN_SECONDS
        if filled == TARGETS:
            farthest = _distance_in(slots, 4 * (TARGETS - 1))


@step
def _distance_in(slots: Features, at: int) -> float:
    return slots[at] * slots[at] + slots[at + 1] * slots[at + 1] + slots[at + 2] * slots[at + 2]


@step
def _patch(
    body: Record, frame: Record, floors: Floats, terrain: NDArray[np.uint8], patch: Features
) -> None:
    floor = 0
    while floor + 1 < len(floors) and floors[floor + 1] <= body.z + STEP_HEIGHT:
        floor += 1
    left = min(max(int((body.x - frame.x0) / frame.tile), 0), terrain.shape[2] - PATCH)
    top = min(max(int((body.y - frame.y0) / frame.tile), 0), terrain.shape[1] - PATCH)
    for row in range(PATCH):
        for column in range(PATCH):
            patch[row * PATCH + column] = _VALUES[terrain[floor, top + row, left + column]]
