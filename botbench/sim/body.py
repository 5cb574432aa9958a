"""One body's row in the compiled step, as Python reads it and gives it orders."""

from math import atan2, cos, inf, sin
from typing import Any

import numpy as np

from botbench.core import rules
from botbench.sim.arena import BODY
from botbench.sim.protocol import Jump, Move, Point

_NEW_BODY = np.zeros(1, BODY)
_NEW_BODY[["health", "alive", "grounded"]] = rules.FULL_HEALTH, True, True
_NEW_BODY[["face_x", "second_at", "volume"]] = 1.0, inf, -1
_NEW_BODY_BYTES = _NEW_BODY.view(np.uint8)  # Copying column by column is many times slower.


class Body:
    def __init__(self) -> None:
        self.body = np.zeros(1, BODY)
        self._make_views()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copying or pickling turns views into separate arrays."""
        self.__dict__.update(state)
        self._make_views()

    def _make_views(self) -> None:
        """Of several columns each, because one read or write costs less than many."""
        body = self.body
        self._state: Any = body[["x", "y", "z", "vx", "vy", "vz", "health", "grounded"]]
        self._record = body[["health", "distance", "islands", "x", "y", "z", "grounded"]]
        self._move = body[["first_x", "first_y", "then_x", "then_y", "legs", "steer_at"]]
        self._jump = body[["jump_speed", "second_speed", "second_at"]]
        self._birth = body[["x", "y", "z", "born"]]
        self._life = body[["health", "alive"]]
        self._bytes = body.view(np.uint8)
        self._lasting = body[["distance", "islands", "moment"]]

    def _begin_life(self, position: Point, time: float) -> None:
        distance, islands, moment = self._lasting.item()
        self._bytes[:] = _NEW_BODY_BYTES
        self._birth[0] = *position, time
        self._lasting[0] = distance, islands, moment + 2  # The gap ends every contact.

    def _order_move(self, move: Move) -> None:
        first, then = move.first, move.then or move.first
        self._move[0] = first[0], first[1], then[0], then[1], 1 if move.then is None else 2, 0

    def _order_stop(self) -> None:
        self._move[0] = 0, 0, 0, 0, 0, 0

    def _order_jump(self, jump: Jump, now: float) -> None:
        if self.on_ground:
            force = inf if jump.force is None else jump.force
            second = min(force - rules.JUMP_SPEED, rules.SECOND_JUMP_SPEED) if jump.double else 0
            second_at = now + jump.delay if second > 0 else inf
            self._jump[0] = min(force, rules.JUMP_SPEED), second, second_at

    def turn(self, angle: float) -> None:
        """Face this way until the body runs."""
        self.body[["face_x", "face_y"]] = cos(angle), sin(angle)

    @property
    def position(self) -> Point:
        return self._state.item()[:3]

    @property
    def velocity(self) -> Point:
        return self._state.item()[3:6]

    @property
    def health(self) -> int:
        return self._state.item()[6]

    @property
    def on_ground(self) -> bool:
        return self._state.item()[7] == 1

    @property
    def islands(self) -> int:
        return self._record.item()[2]

    @property
    def facing(self) -> float:
        """In radians from the x axis: the way that it last ran."""
        return atan2(self.body["face_y"].item(), self.body["face_x"].item())

    @property
    def volume(self) -> int | None:
        """The index of the liquid that it touches."""
        volume = self.body["volume"].item()
        return volume if volume >= 0 else None
