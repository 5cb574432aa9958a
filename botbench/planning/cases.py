"""The problems of the conformance check, each made to catch one kind of mistake."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.survival import SurvivalProblem
from botbench.core.tour import TourProblem

_FRAIL = {"health": 10, "max_health": 10}
"""Few levels of health keep a STRIPS encoding small."""


@dataclass(frozen=True)
class Case:
    name: str
    problem: Problem
    optimum: float | None = None


@dataclass(frozen=True)
class Cases:
    solvable: list[Case]
    unsolvable: Case | None
    roomy: Case
    """Easy, with many plans, so that a choice left to chance shows."""
    hard: Case


def _both_ways(*edges: tuple[int, int, int, int]) -> list[tuple[int, int, int, int]]:
    return [*edges, *((there, here, cost, damage) for here, there, cost, damage in edges)]


def _detours(edges: Any, medkits: Any, flag: int, **state: Any) -> DetourProblem:
    state = {"health": 100, "max_health": 100, "start": 0} | state
    return DetourProblem(flag=flag, home=0, edges=edges, medkits=medkits, **state)


def tiny_detour() -> DetourProblem:
    return _detours(_both_ways((0, 1, 768, 30), (1, 2, 768, 30)), [(1, 25), (1, 25)], 2)


def detour_cases() -> Cases:
    # A corridor 0-1-2 with a dry side shaft from 1 to 3.
    corridor = _both_ways((0, 1, 10, 30), (1, 2, 10, 30), (1, 3, 3, 0))
    # The medkit at 3 would have to be taken twice before the flag; the long way round is dry.
    tempting = _both_ways((0, 1, 10, 60), (1, 2, 10, 65), (1, 3, 1, 0))
    one_way = [(0, 1, 5, 70), (0, 1, 9, 20), (1, 2, 0, 0), (2, 0, 7, 40), (2, 0, 20, 0)]
    replanning = _detours(
        corridor, [(3, 25), (1, 25)], 2, start=2, health=50, has_flag=True, taken=[1]
    )
    solvable = [
        Case("one detour", _detours(corridor, [(3, 25)], 2), 46),
        Case("medkits that return with the flag", _detours(corridor, [(1, 15)], 2), 40),
        Case("one-way, parallel and free edges", _detours(one_way, [], 2), 16),
        Case(
            "a medkit that works only once",
            _detours(tempting + _both_ways((0, 2, 50, 0)), [(3, 20)], 2),
            100,
        ),
        Case("a run in progress", replanning, 26),
    ]
    ladder = [(node, node + 1, 10, 1) for node in range(4) for _ in range(3)]
    return Cases(
        solvable,
        Case("too few medkits", _detours(tempting, [(3, 20)], 2)),
        Case("a corridor of parallel edges", _detours(_both_ways(*ladder), [], 4, **_FRAIL), 80),
        Case("a flooded grid with 80 medkits", _flooded_grid(side=10, medkit_count=80)),
    )


def _flooded_grid(side: int, medkit_count: int) -> DetourProblem:
    """Quick to encode, and slow to search."""
    rng = np.random.default_rng(0)
    nodes = np.arange(side * side).reshape(side, side)
    heres = np.concatenate([nodes[:-1], nodes[:, :-1]], axis=None)
    theres = np.concatenate([nodes[1:], nodes[:, 1:]], axis=None)
    costs, damages = rng.integers(50, 150, len(heres)), rng.integers(2, 5, len(heres))
    edges = _both_ways(*zip(heres, theres, costs, damages, strict=True))
    medkits = [(node, 3) for node in rng.choice(nodes.size, medkit_count, replace=False)]
    return _detours(edges, medkits, nodes.size - 1, **_FRAIL)


def tiny_tour() -> TourProblem:
    return TourProblem(np.array([[abs(a - b) + (a != b) for b in range(5)] for a in range(5)]))


def tour_cases() -> Cases:
    rng = np.random.default_rng(0)

    def scattered(count: int) -> Any:
        points = rng.integers(0, 1000, (count, 2))
        return np.abs(points[:, None] - points).sum(axis=2)

    cut_off = scattered(5).astype(float)
    cut_off[:, 4] = np.inf
    matrices = {
        "two cities": [[0, 3], [4, 0]],
        "eight cities": scattered(8),
        "seven cities with one-way distances": rng.integers(1, 100, (7, 7)),
        "six cities with distances below 1": rng.integers(1, 64, (6, 6)) / 64,
    }
    return Cases(
        [_solved_by_trying_all(name, matrix) for name, matrix in matrices.items()],
        Case("a city that no path leads to", TourProblem(cut_off)),
        Case("ten cities", TourProblem(scattered(10))),
        Case("500 cities", TourProblem(scattered(500) + rng.integers(0, 50, (500, 500)))),
    )


def _solved_by_trying_all(name: str, matrix: Any) -> Case:
    problem = TourProblem(matrix)
    tours = np.array([(0, *rest) for rest in permutations(range(1, len(matrix)))])
    lengths = problem.distances[tours, np.roll(tours, -1, axis=1)].sum(axis=1)
    return Case(name, problem, float(lengths.min()))


def _on_a_line(places: Any, **changes: Any) -> SurvivalProblem:
    """Places are seconds of running from the start."""
    seconds, each = np.abs(np.append(places, 0)[:, None] - places), np.ones(len(places))
    fields = {"seconds": seconds, "damage": 0 * seconds, "back_in": 0 * each, "horizon": 60}
    fields |= {"heals": 25 * each, "caps": 100 * each, "health": 100, "drain": 5}
    return SurvivalProblem(**fields | changes)


def tiny_survival() -> SurvivalProblem:
    return _on_a_line([5, 10])


def survival_cases() -> Cases:
    """A life lasts 20 s, and 5 s more for each medkit that heals in full."""
    no_way_back = [[0, 5], [np.inf, 0], [5, 5]]
    solvable = [
        Case("medkits that are wasted on a healthy bot", _on_a_line([1, 6]), 30),
        Case("nothing in reach", _on_a_line([20]), 40),
        Case("a medkit that is not back yet", _on_a_line([5, -5], back_in=[22, 0]), 30),
        Case("a way that kills", _on_a_line([5, 9], damage=[[0, 80], [0, 0], [0, 80]]), 35),
        Case("a one-way drop", _on_a_line([5, 5], seconds=no_way_back), 30),
        Case("medkits that return", _on_a_line([5, 6, 7, 8, 9, 10, 11]), 0),
    ]
    scattered = np.random.default_rng(0).uniform(-400, 400, 200)
    return Cases(
        solvable,
        None,
        Case("a crowd of medkits", _on_a_line(np.arange(1, 11), horizon=40), 0),
        Case("200 medkits and a distant horizon", _on_a_line(scattered, horizon=10_000)),
    )
