"""What a bot has in view, worked out only if it looks."""

from functools import cached_property
from math import ceil, cos, radians, sqrt
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.sim.geometry import common, span_between
from botbench.sim.grid import HORIZON, thing_in, things_near
from botbench.sim.protocol import Point, SeenBot, SeenFlag, View
from botbench.sim.records import ISLAND, Arena

if TYPE_CHECKING:
    from botbench.sim.player import Player

SIGHT_RANGE = 5000.0
ALL_ROUND_RANGE = 300.0
CONE = cos(radians(85))
EYE_HEIGHT = 82.0
TARGET_HEIGHT = 44.0


class LazyView(View):
    """Each part is the player's view at the time when it is first read."""

    def __init__(self, player: "Player") -> None:
        self._player = player

    @cached_property
    def items(self) -> dict[int, bool]:  # type: ignore[override]
        world = self._player.world
        return {item: world.item_present(item) for item in self._visible(world.item_spots)}

    @cached_property
    def lifts(self) -> dict[int, float]:  # type: ignore[override]
        spots = self._player.world.lift_spots()
        return {lift: float(spots[lift, 2]) for lift in self._visible(spots)}

    @cached_property
    def flags(self) -> dict[int, SeenFlag]:  # type: ignore[override]
        world = self._player.world
        flags = [world.flag(team) for team in range(len(world.level.flags))]
        seen = self._visible([flag.position for flag in flags])
        return {i: flag if i in seen else SeenFlag(flag.state) for i, flag in enumerate(flags)}

    @cached_property
    def bots(self) -> list[SeenBot]:  # type: ignore[override]
        others = [p for p in self._player.world.players if p.alive and p is not self._player]
        seen = (others[i] for i in self._visible([other.position for other in others]))
        return [SeenBot(other.name, other.team, other.position, other.velocity) for other in seen]

    def _visible(self, places: object) -> list[int]:
        spots = np.asarray(places, np.float64).reshape(-1, 3)
        seen = np.zeros(len(spots), np.bool_)
        look(self._player.world.arena, self._player.body, spots, seen)
        return seen.nonzero()[0].tolist()


@kernel
def look(
    arena: Arena, bodies: NDArray[np.void], spots: NDArray[np.float64], seen: NDArray[np.bool_]
) -> None:
    body = bodies[0]
    eye = (body.x, body.y, body.z + EYE_HEIGHT)
    for i in range(len(spots)):
        ray = (spots[i, 0] - eye[0], spots[i, 1] - eye[1], spots[i, 2] + TARGET_HEIGHT - eye[2])
        length = sqrt(ray[0] * ray[0] + ray[1] * ray[1])
        ahead = ray[0] * body.face_x + ray[1] * body.face_y >= CONE * length
        if length <= ALL_ROUND_RANGE or (ahead and length <= SIGHT_RANGE):
            seen[i] = _is_clear(arena, eye, ray, ceil(length / HORIZON) + 1)


@step
def _is_clear(arena: Arena, eye: Point, ray: Point, hops: int) -> bool:
    for hop in range(hops):
        share = hop / hops
        for slot in things_near(arena, eye[0] + ray[0] * share, eye[1] + ray[1] * share):
            thing = thing_in(arena, slot)
            if thing.kind <= ISLAND:
                span = common((0.0, 1.0), span_between(thing.x0, thing.x1, eye[0], ray[0]))
                span = common(span, span_between(thing.y0, thing.y1, eye[1], ray[1]))
                span = common(span, span_between(thing.z0, thing.z1, eye[2], ray[2]))
                if span[0] < span[1]:
                    return False
    return True
