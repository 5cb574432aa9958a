"""Frames for `rgb_array` rendering: the agent's floor from above."""

import numpy as np
from numpy.typing import NDArray

from botbench.core.rules import BODY_RADIUS, FULL_HEALTH
from botbench.draw.top_view import COLOURS, floor_of, rasterise, top_view
from botbench.sim.world import Player

PIXELS = 512
WIDEST_VIEW = 8192.0
"""On a larger level the camera follows the agent."""
BAR_PIXELS = 8
AGENT_COLOUR = (123, 47, 190)


class Camera:
    def __init__(self, player: Player) -> None:
        self._player, self._level = player, player.world.level
        self._areas = [floor.areas for floor in top_view(self._level)]
        self._low, self._high = np.array(self._level.room[:2]), np.array(self._level.room[3:5])
        self._view = min(1.04 * (self._high - self._low).max(), WIDEST_VIEW)

    def frame(self) -> NDArray[np.uint8]:
        position, pixel = np.array(self._player.position), self._view / PIXELS
        floor = int(floor_of(self._level, position[2]))
        middle = (self._low + self._high) / 2
        leeway = np.maximum(self._high - self._low - self._view, 0) / 2
        corner = np.clip(position[:2], middle - leeway, middle + leeway) - self._view / 2
        areas = self._areas[floor] | self._pickups(floor, 4 * pixel)
        image = COLOURS[rasterise(areas, corner, pixel, (PIXELS, PIXELS))]
        column, row = (position[:2] - corner) / pixel
        rows, columns = np.ogrid[:PIXELS, :PIXELS]
        radius = max(BODY_RADIUS / pixel, 5)
        image[(rows - row) ** 2 + (columns - column) ** 2 <= radius**2] = AGENT_COLOUR
        health = PIXELS * max(self._player.health, 0) // FULL_HEALTH
        image[-BAR_PIXELS:, :health] = AGENT_COLOUR
        return image

    def _pickups(self, floor: int, half: float) -> dict[str, NDArray[np.float64]]:
        """Squares for the flags, and for the items that are there now."""
        world = self._player.world
        spots: list[tuple[str, object]] = [
            (i.kind, i.position) for n, i in enumerate(world.level.items) if world.item_present(n)
        ]
        spots += [(("red_flag", "blue_flag")[f.team], f.state.position) for f in world.flags]
        squares = {}
        for name in sorted({name for name, _ in spots}):
            at = np.array([position for kind, position in spots if kind == name])
            at = at[floor_of(self._level, at[:, 2]) == floor, :2]
            squares[name] = np.hstack([at - half, at + half])
        return squares
