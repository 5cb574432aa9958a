"""Choose, among the medkits that a walk takes, as few stops and medkits as will do."""

from typing import Any

import numpy as np

from botbench.core.detour import DetourProblem
from botbench.planning.solvers.labels.network import Table

MOST_CHOICES = 8
"""The stops are the fewest possible unless more counts than this are worth keeping at once."""


def needed_takes(problem: DetourProblem, damage: Table, places: Table, heals: Table) -> list[int]:
    """Which takes to keep, given the damage up to each place, and each take's place and heal."""
    stops, stop_of_take = np.unique(places, return_inverse=True)
    stop_heals = np.bincount(stop_of_take, heals).astype(np.int64)
    chosen = _fewest_stops(problem, _legs(damage, stops), stop_heals.tolist())
    takes = np.flatnonzero(np.isin(stop_of_take, chosen))
    kept = _without_spares(problem, _legs(damage, places[takes]), heals[takes].tolist())
    return takes[kept].tolist()


def _legs(damage: Table, places: Table) -> list[int]:
    """The damage before the first place, between each two, and after the last."""
    return np.diff(damage[places], prepend=0, append=damage[-1]).tolist()


def _fewest_stops(problem: DetourProblem, legs: list[int], heals: list[int]) -> list[int]:
    """Keep the best health for each count of stops, with those stops as a linked list."""
    choices: list[tuple[int, int, Any]] = [(0, problem.health - legs[0], None)]
    for stop, (heal, leg) in enumerate(zip(heals, legs[1:], strict=True)):
        options = choices + [
            (count + 1, min(health + heal, problem.max_health), (stop, stops))
            for count, health, stops in choices
        ]
        options.sort(key=lambda option: (option[0], -option[1]))
        choices, best = [], leg
        for count, health, stops in options:
            if health > best:
                choices.append((count, health - leg, stops))
                best = health
        del choices[MOST_CHOICES - 1 : -1]  # the healthiest is sure to survive
    chosen, stops = [], choices[0][2]
    while stops:
        stop, stops = stops
        chosen.append(stop)
    return chosen


def _without_spares(problem: DetourProblem, legs: list[int], heals: list[int]) -> list[int]:
    """Leave each medkit that the later ones can do without."""
    needs, need = [], 1
    for heal, leg in zip(reversed(heals), reversed(legs), strict=False):
        needs.append(need + leg)
        need = max(1, need + leg - heal)
    kept, health = [], problem.health
    for take, need in enumerate(reversed(needs)):
        health -= legs[take]
        if health < need:
            kept.append(take)
            health = min(health + heals[take], problem.max_health)
    return kept
