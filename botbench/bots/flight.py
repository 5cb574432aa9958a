"""What a bot has found out about flying, and the jumps that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot, inf, sqrt

import numpy as np
from numpy.typing import NDArray

from botbench.core.rules import JUMP_SPEED, RUN_SPEED, SECOND_JUMP_SPEED
from botbench.sim.protocol import Jump
from botbench.sim.reach import air_time

WEAKEST_SECOND_PUSH = 30.0
"""Enough to climb back to the shore if it comes a little late."""
DEEPEST_DIP = 2.0
"""Below the shore, where the lava may begin at any depth."""
STEPS = 400


@dataclass(frozen=True)
class Physics:
    gravity: float
    wind: tuple[float, float] = (0.0, 0.0)
    """The sideways part of gravity."""
    terminal_velocity: float = inf
    headroom: float = inf

    def air_time(self, speed: float) -> float:
        return air_time(speed, self.gravity, self.terminal_velocity, self.headroom)

    def drift(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        return hypot(*self.wind) * seconds**2 / 2


class Repertoire:
    """Every jump that the wind carries no further than `most_drift`."""

    def __init__(self, physics: Physics, most_drift: float) -> None:
        jumps = np.array(list(_jumps(physics)))
        calm = physics.drift(jumps[:, 2]) <= most_drift
        self._forces, self._delays, self._times = jumps[calm].T
        self._drifts = np.outer(self._times**2 / 2, physics.wind)
        self.reach = float((RUN_SPEED * self._times - physics.drift(self._times)).max(initial=0))
        """How far it can jump in any direction."""

    def across(self, way: NDArray[np.float64]) -> tuple[Jump, NDArray[np.float64]]:
        """The gentlest jump that covers `way`, which is within reach, and the heading for it."""
        aims = way - self._drifts
        lengths = np.linalg.norm(aims, axis=1)
        best = int(np.maximum(lengths - RUN_SPEED * self._times, 0).argmin())
        force, delay = float(self._forces[best]), float(self._delays[best])
        return Jump(force > JUMP_SPEED, delay, force), aims[best] / lengths[best]


def _jumps(physics: Physics) -> Iterator[tuple[float, float, float]]:
    """The force, the delay and the time in the air, from the gentlest jump to the longest."""
    for speed in np.geomspace(0.1, JUMP_SPEED, STEPS).tolist():
        yield speed, 0.0, physics.air_time(speed)
    first_arc = physics.air_time(JUMP_SPEED)
    for speed in np.geomspace(WEAKEST_SECOND_PUSH, SECOND_JUMP_SPEED, STEPS).tolist():
        yield JUMP_SPEED + speed, first_arc, first_arc + physics.air_time(speed)
    if physics.headroom == physics.terminal_velocity == inf:
        yield _late_double(physics.gravity)


def _late_double(gravity: float) -> tuple[float, float, float]:
    """The second push is the stronger, so a dip below the shore gains more time than it costs."""
    first, second = JUMP_SPEED, SECOND_JUMP_SPEED
    dip = min((second**2 - first**2) / (4 * gravity), DEEPEST_DIP)
    delay = (first + sqrt(first**2 + 2 * gravity * dip)) / gravity
    return first + second, delay, delay + (second + sqrt(second**2 - 2 * gravity * dip)) / gravity
