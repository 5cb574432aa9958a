"""What each environment rewards, how long it lasts and how the agent may move."""

from collections.abc import Callable
from math import cos, sin, tau
from typing import NamedTuple

from botbench.core.rules import DECISION_SECONDS, RUN_SPEED
from botbench.sim.protocol import Jump
from botbench.sim.world import Player

STRIDE = RUN_SPEED * DECISION_SECONDS
CREEP = 20.0
SECOND_JUMP_DELAYS = (1 / 16, 1 / 8, 1 / 4, 1 / 2)


class Action(NamedTuple):
    dx: float
    dy: float
    jump: Jump | None = None


class Task(NamedTuple):
    seconds: float
    actions: tuple[Action, ...]
    tile: float
    """The side of one square of the terrain that the agent sees."""
    score: Callable[[Player, float], float]
    """The return so far, given the episode's length. A step's reward is its increase."""


def _actions(directions: int, gaits: list[tuple[float, Jump | None]]) -> tuple[Action, ...]:
    angles = [tau * direction / directions for direction in range(directions)]
    moves = (Action(far * cos(a), far * sin(a), jump) for far, jump in gaits for a in angles)
    return Action(0, 0), *moves


def _seconds_survived(player: Player, seconds: float) -> float:
    return min(player.world.time, player.first_death)


def _new_islands(player: Player, seconds: float) -> float:
    return max(player.islands - 1, 0)


def _flag_progress(player: Player, seconds: float) -> float:
    """Dying with the flag gives its point back."""
    return 3 - player.world.time / seconds if player.captures else player.flag is not None


_JUMPS = [Jump(), *(Jump(True, delay) for delay in SECOND_JUMP_DELAYS)]
_WALKING = _actions(8, [(STRIDE, None)])
_LEAPING = _actions(16, [(STRIDE, None), (CREEP, None), *((STRIDE, jump) for jump in _JUMPS)])

TASKS = {
    "survived": Task(600.0, _WALKING, 128.0, _seconds_survived),
    "islands": Task(210.0, _LEAPING, 32.0, _new_islands),
    "captures": Task(600.0, _WALKING, 128.0, _flag_progress),
}
"""By what a kind of level scores."""
