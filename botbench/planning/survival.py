"""`beam`: a beam search over orders of medkits.

Layer n holds lives that have taken n medkits. Each goes on to every medkit, waits if that is not
back yet, and is dropped if it dies first. Lives at the same medkit that have left the same others
empty face much the same future, so only the healthiest of them stays. Of the rest the beam keeps
the healthiest at each medkit, since a long walk to a richer part of the map looks bad at first.
"""

from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np

from botbench.core.errors import InputError
from botbench.core.ranges import Floats, Ints
from botbench.core.rules import RESPAWN_SECONDS
from botbench.core.survival import Pickup, SurvivalProblem
from botbench.planning.protocol import Answer, Deadline, Scope, Status

__all__ = ["Beam", "Pickup", "SurvivalProblem", "best_schedule"]

SOON = 5.0
"""A medkit that returns within this many seconds does not count as empty."""
BRANCHES = 24
"""Among more medkits, a life goes on only to those that leave it healthiest."""
WIDENING = 4
MOST_ENTRIES = 2_000_000
"""The widest beam has this many lives x branches x medkits, so that a layer takes milliseconds."""
_LAYER_WORK, _ENTRIES_PER_WORK = 100, 200


class Beam:
    """Beams of `width` lives and then ever wider ones, for as long as that finds longer lives."""

    kinds: ClassVar = {"survival"}
    scope = Scope.SPECIALISED
    proves_optimality = True
    honours_work = True

    def __init__(self, width: int = 100) -> None:
        if not isinstance(width, int) or width < 1:
            raise InputError(f"width must be a whole number from 1 up, not {width!r}")
        self._width = width

    @property
    def version(self) -> str:
        return version("botbench")

    def solve(self, problem: SurvivalProblem, deadline: Deadline, seed: int) -> Answer:
        medkits = max(len(problem.heals), 1)
        widest = MOST_ENTRIES // (min(medkits, BRANCHES) * medkits)
        width = min(self._width, widest)
        best: list[int] = []
        best_cost = problem.replay(best).cost
        while True:
            plan, saw_every_order = _search(problem, width, deadline)
            cost = problem.replay(plan).cost
            if cost == 0 or saw_every_order:
                return Answer(Status.OPTIMAL, plan)
            if cost >= best_cost:
                return Answer(Status.FEASIBLE, best)
            best, best_cost, width = plan, cost, width * WIDENING
            deadline.offer(best)
            if width > widest or deadline.expired():
                return Answer(Status.FEASIBLE, best)


class _Lives(NamedTuple):
    parent: Ints
    """The row in the layer before."""
    at: Ints
    time: Floats
    health: Floats
    complete: bool = True
    """Whether every order with so many pickups is among them."""

    def only(self, rows: Ints) -> "_Lives":
        complete = self.complete and len(rows) == len(self.at)
        return _Lives(
            self.parent[rows], self.at[rows], self.time[rows], self.health[rows], complete
        )


def best_schedule(problem: SurvivalProblem, depth: int, width: int) -> list[Pickup]:
    """The healthiest life found with `depth` pickups or, if none gets that far, the longest."""
    layers = list(islice(_layers(problem, width, Deadline()), depth + 1))
    plan = _healthiest(layers) if len(layers) > depth else _longest(layers, problem.drain)
    return problem.pickups(plan)


def _search(problem: SurvivalProblem, width: int, deadline: Deadline) -> tuple[list[int], bool]:
    """A life that is still healthy at the horizon, so that a bot can go on, or else the longest."""
    layers = []
    for lives in _layers(problem, width, deadline):
        layers.append(lives)
        if lives.time[lives.health.argmax()] >= problem.horizon:
            return _healthiest(layers), False
        if deadline.expired():
            return _longest(layers, problem.drain), False
    return _longest(layers, problem.drain), layers[-1].complete


def _layers(problem: SurvivalProblem, width: int, deadline: Deadline) -> Iterator[_Lives]:
    start = np.array([len(problem.heals)])
    lives = _Lives(start, start, np.zeros(1), np.array([problem.health]))
    back_at = problem.back_in[None]
    keys = np.random.default_rng(0).integers(2**63, size=(2, len(problem.heals)))
    while len(lives.at):
        yield lives
        lives = _successors(problem, lives, back_at)
        back_at = back_at[lives.parent]
        back_at[np.arange(len(back_at)), lives.at] = lives.time + RESPAWN_SECONDS
        deadline.spend(_LAYER_WORK + back_at.size / _ENTRIES_PER_WORK)
        if len(lives.at) > width or (len(lives.at) and not lives.complete):
            kept = _varied(lives, back_at, keys, width)
            lives, back_at = lives.only(kept), back_at[kept]


def _successors(problem: SurvivalProblem, lives: _Lives, back_at: Floats) -> _Lives:
    """The healthiest first."""
    now = lives.time[:, None]
    time = np.maximum(now + problem.seconds[lives.at], back_at)
    left = lives.health[:, None] - problem.drain * (time - now) - problem.damage[lives.at]
    health = np.maximum(left, np.minimum(left + problem.heals, problem.caps))
    health[left <= 0] = 0
    complete = lives.complete
    if np.count_nonzero(health, axis=1).max() > BRANCHES:
        np.put_along_axis(health, np.argsort(-health, kind="stable")[:, BRANCHES:], 0, axis=1)
        complete = False
    parent, at = np.nonzero(health)
    successors = _Lives(parent, at, time[parent, at], health[parent, at], complete)
    return successors.only(np.argsort(-successors.health, kind="stable"))


def _varied(lives: _Lives, back_at: Floats, keys: Ints, width: int) -> Ints:
    """The first of the lives that are alike, shared equally among the medkits where they stand."""
    hashes = (back_at > lives.time[:, None] + SOON) @ keys[0] + keys[1, lives.at]
    firsts = np.unique(hashes, return_index=True)[1]
    rows = firsts[np.lexsort((firsts, lives.at[firsts]))]
    at = lives.at[rows]
    ranks = np.arange(len(rows)) - np.searchsorted(at, at)
    return rows[np.lexsort((rows, ranks))[:width]]


def _healthiest(layers: list[_Lives]) -> list[int]:
    return _order(layers, int(layers[-1].health.argmax()))


def _longest(layers: list[_Lives], drain: float) -> list[int]:
    ends = [lives.time + lives.health / drain for lives in layers]
    last = int(np.argmax([end.max() for end in ends]))
    return _order(layers[: last + 1], int(ends[last].argmax()))


def _order(layers: list[_Lives], row: int) -> list[int]:
    """The medkits of the life in this row of the last layer."""
    order = []
    for lives in layers[:0:-1]:
        order.append(int(lives.at[row]))
        row = lives.parent[row]
    return order[::-1]
