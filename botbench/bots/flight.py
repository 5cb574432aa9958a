"""Measuring the physics by jumping on the spot, and the jumps that follow from it.

A bot sees itself only four times a second, and a command may arrive late. So nothing here is
timed: a body that left at speed u, and rises at v at height h, feels a gravity of (u² - v²) / 2h.
Each trial is a generator that yields commands and is sent the next observation.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise
from math import ceil, dist, hypot, inf, sqrt
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from botbench.core.rules import DECISION_SECONDS, JUMP_SPEED, RUN_SPEED, RUN_UP, SECOND_JUMP_SPEED
from botbench.sim.protocol import Command, Jump, Move, Observation, Point
from botbench.sim.reach import air_time

WEAKEST_SECOND_PUSH = 30.0
"""Enough to climb back to the shore if it comes a little late."""
DEEPEST_DIP = 2.0
"""Below the shore, where the lava may begin at any depth."""
STEPS = 400
T = TypeVar("T")
Steps = Generator[list[Command] | None, Observation, T]

GENTLE_SPEEDS = (10.0, 20.0, 40.0, 80.0, 160.0, JUMP_SPEED)
GOLDEN = 0.618
"""Steps of this share of the time between two looks soon come near every moment."""
LOWEST_LOOK = 1.0
"""Positions may be rounded to 0.01, so a lower look says too little."""
LONGEST_TRIAL = 4.0
SAFE_DRIFT = 30.0
ON_THE_SPOT = 0.05
PATIENCE = 1.0
APPROACH = RUN_SPEED * DECISION_SECONDS - RUN_UP
"""How far a body runs from rest between two decisions. It then has its full speed."""


@dataclass(frozen=True)
class MeasuredPhysics:
    gravity: float
    wind: tuple[float, float] = (0.0, 0.0)
    """The sideways part of gravity."""
    terminal_velocity: float = inf
    headroom: float = inf

    def air_time(self, speed: float) -> float:
        return air_time(speed, self.gravity, self.terminal_velocity, self.headroom)

    def drift(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        return hypot(*self.wind) * seconds**2 / 2


class JumpTable:
    """Every running jump that the wind carries no further than `most_drift`."""

    def __init__(self, physics: MeasuredPhysics, most_drift: float) -> None:
        jumps = np.array(list(_jumps(physics)))
        self._forces, self._delays, times = jumps[physics.drift(jumps[:, 2]) <= most_drift].T
        self._lengths = RUN_SPEED * times - physics.drift(times)
        self.reach = float(self._lengths.max(initial=0))
        """How far it can jump in any direction."""

    def across(self, length: float) -> Jump:
        """The gentlest jump that is this long, which is within reach."""
        best = int(np.maximum(length - self._lengths, 0).argmin())
        force = float(self._forces[best])
        return Jump(force > JUMP_SPEED, float(self._delays[best]), force)


def _jumps(physics: MeasuredPhysics) -> Iterator[tuple[float, float, float]]:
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


class Look(NamedTuple):
    """At the body in the air."""

    seconds: float
    """Since the command."""
    height: float
    velocity: Point


def run_to(seen: Observation, spot: Point) -> Steps[Observation]:
    """Until it stands there, or plainly never will."""
    until = seen.time + dist(seen.position, spot) / RUN_SPEED + PATIENCE
    commands: list[Command] | None = [Move(spot)]
    while not seen.on_ground or (seen.time < until and not stands_at(seen, spot)):
        seen, commands = (yield commands), None
    return seen


def run_up_start(take_off: Point, target: Point) -> Point:
    """A body that leaves here for `target` passes `take_off` at full speed one decision later.

    It can then be told to jump, and that holds for any steady delay of its commands.
    """
    way = np.subtract(target, take_off)
    return tuple((take_off - way * APPROACH / np.linalg.norm(way)).tolist())


def measure(seen: Observation, spot: Point) -> Steps[tuple[MeasuredPhysics, Observation]]:
    """Jump ever harder until a look catches the body rising, and then to see it fall."""
    physics, trials = None, _ever_harder()
    while physics is None:
        jump, speed = next(trials)
        looks, seen = yield from _watch(seen, spot, jump)
        physics = _from_the_rise(looks, speed)
    for jump, speed in _highest_arcs(physics):
        looks, seen = yield from _watch(seen, spot, jump)
        falling = [look for look in looks if look.seconds > jump.delay and look.velocity[2] < 0]
        if falling:
            return _with_limits(physics, falling, speed), seen
    return physics, seen


def _ever_harder() -> Iterator[tuple[Jump, float]]:
    """Under strong gravity a jump is over between two looks, but a second push can be put off."""
    for speed in GENTLE_SPEEDS:
        yield Jump(force=speed), speed
    ever_later = (0.5**halvings for halvings in range(1, 7))
    for lead in chain(ever_later, (step * GOLDEN % 1 for step in count(1))):
        yield Jump(True, (3 - lead) * DECISION_SECONDS, 2 * JUMP_SPEED), JUMP_SPEED


def _watch(seen: Observation, spot: Point, jump: Jump) -> Steps[tuple[list[Look], Observation]]:
    start = seen = yield from run_to(seen, spot)
    pushed_by = (jump.delay if jump.double else 0) + DECISION_SECONDS
    looks = []
    seen = yield [jump]
    while not seen.on_ground or seen.time - start.time < pushed_by:
        if not seen.on_ground:
            height = seen.position[2] - start.position[2]
            looks.append(Look(seen.time - start.time, height, seen.velocity))
        seen = yield None
    return looks, seen


def _from_the_rise(looks: list[Look], speed: float) -> MeasuredPhysics | None:
    """Neither the ceiling nor the terminal velocity has touched a body that still rises."""
    for _, height, (vx, vy, vz) in reversed(looks):
        if 0 < vz < speed and height >= LOWEST_LOOK:
            gravity = (speed**2 - vz**2) / (2 * height)
            seconds = (speed - vz) / gravity
            return MeasuredPhysics(gravity, (vx / seconds, vy / seconds))
    return None


def _highest_arcs(physics: MeasuredPhysics) -> Iterator[tuple[Jump, float]]:
    """The highest arc that is safe on the spot, seen ever sooner in case a ceiling ends it."""
    calm_for = sqrt(2 * SAFE_DRIFT / hypot(*physics.wind)) if any(physics.wind) else inf
    speed = min(physics.gravity * min(calm_for, LONGEST_TRIAL) / 2, SECOND_JUMP_SPEED)
    if speed <= JUMP_SPEED:
        yield Jump(False, 0, speed), speed
        return
    for share in (0.7, 0.35, 0.17, 0.08):
        lead = share * physics.air_time(speed)
        looks = 1 + ceil((physics.air_time(JUMP_SPEED) + lead) / DECISION_SECONDS)
        yield Jump(True, looks * DECISION_SECONDS - lead, JUMP_SPEED + speed), speed


def _with_limits(physics: MeasuredPhysics, falling: list[Look], speed: float) -> MeasuredPhysics:
    """A steady fall shows the terminal velocity, and one from too low a peak shows the ceiling."""
    for one, other in pairwise(falling):
        if one.velocity[2] == other.velocity[2]:
            return replace(physics, terminal_velocity=-one.velocity[2])
    peak = falling[0].height + falling[0].velocity[2] ** 2 / (2 * physics.gravity)
    unhindered = speed**2 / (2 * physics.gravity)
    return replace(physics, headroom=peak) if peak < 0.97 * unhindered else physics


def stands_at(seen: Observation, spot: Point) -> bool:
    return dist(seen.position[:2], spot[:2]) <= ON_THE_SPOT and hypot(*seen.velocity) < 1
