"""What each environment rewards, what counts as success, and how the agent may move."""

from functools import cached_property
from math import cos, sin, tau
from typing import NamedTuple

import numpy as np

from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS, RUN_SPEED
from botbench.gym.progress import FlagProgress
from botbench.sim.protocol import Jump
from botbench.sim.reach import reachable_islands
from botbench.sim.world import Player

STRIDE = 1.5 * RUN_SPEED * DECISION_SECONDS
"""Farther than one step goes, so that the body does not brake."""
CREEP = 20.0
JUMPS = (Jump(), *(Jump(True, delay) for delay in (1 / 16, 1 / 8, 1 / 4, 1 / 2)))


class Action(NamedTuple):
    dx: float
    dy: float
    jump: Jump | None = None


def _actions(directions: int, gaits: list[tuple[float, Jump | None]]) -> tuple[Action, ...]:
    angles = [tau * direction / directions for direction in range(directions)]
    moves = (Action(far * cos(a), far * sin(a), jump) for far, jump in gaits for a in angles)
    return Action(0, 0), *moves


class Task:
    """Stay alive. The other tasks differ from this one."""

    seconds = 600.0
    actions = _actions(8, [(STRIDE, None)])
    tile = 128.0
    """The side of one square of the terrain that the agent sees."""

    def __init__(self, level: Level) -> None:
        self.level = level

    @classmethod
    def action(cls, number: int) -> Action:
        if isinstance(number, int | np.integer) and 0 <= number < len(cls.actions):
            return cls.actions[number]
        if isinstance(number, np.ndarray) and number.ndim == 0:
            return cls.action(number.item())
        raise InputError(
            f"an action is a whole number from 0 to {len(cls.actions) - 1}, not {number!r}"
        )

    def reset(self) -> None:
        """Forget the last episode."""

    def score(self, player: Player, seconds: float) -> float:
        """Asked once a step, with the episode's length. The reward is the score's increase."""
        return min(player.world.time, player.first_death)

    def is_success(self, player: Player) -> bool:
        """Asked at the end of an episode."""
        return player.alive


class VisitIslands(Task):
    seconds = 210.0
    actions = _actions(16, [(STRIDE, None), (CREEP, None), *((STRIDE, jump) for jump in JUMPS)])
    tile = 32.0

    def score(self, player: Player, seconds: float) -> float:
        return max(player.islands, 1)

    def is_success(self, player: Player) -> bool:
        return player.alive and player.islands >= self._reachable

    @cached_property
    def _reachable(self) -> int:
        return int(reachable_islands(self.level).sum())


class CaptureFlag(Task):
    """Neither damage nor death costs anything, or standing still would be the best way to earn."""

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self._progress = FlagProgress(level)
        self._has_flag = False

    def reset(self) -> None:
        self._has_flag = False
        self._progress.reset()

    def score(self, player: Player, seconds: float) -> float:
        """Every capture beats any progress short of one, and the quickest is the best."""
        if player.captures:
            return 3 - player.world.time / seconds
        self._has_flag |= player.flag is not None  # A dead agent has dropped it.
        return self._progress.update(player.position, self._has_flag)

    def is_success(self, player: Player) -> bool:
        return player.captures > 0


def task_type(level_kind: str) -> type[Task]:
    by_score = {"survived": Task, "islands": VisitIslands, "captures": CaptureFlag}
    return by_score[LEVEL_KINDS[level_kind].score]
