"""The parts of a detour problem that every encoding is made from."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError

OUT, BACK = "out", "back"
"""The two legs of a run: before and after grabbing the flag."""
NOTHING = "nothing"
"""What lies beneath the last medkit of a pile."""
MAX_TABLE_ROWS = 2_000_000


class TooLarge(InputError):
    """The problem is sound, but health levels cannot hold it."""


class Edge(NamedTuple):
    number: int
    origin: int
    target: int
    cost: int
    damage: int


class Pile(NamedTuple):
    """Equal medkits at one node. Taking them from the top down loses no plan's cost."""

    node: int
    heal: int
    medkits: list[int]
    taken: int
    """How many from the top are gone at the start."""

    def name(self, depth: int) -> str:
        return f"m{self.medkits[depth]}" if depth < len(self.medkits) else NOTHING


def legs(problem: DetourProblem) -> tuple[str, ...]:
    """The legs that are still to be run."""
    return (BACK,) if problem.has_flag else (OUT, BACK)


def useful_edges(problem: DetourProblem) -> list[Edge]:
    numbers = _useful_edge_numbers(problem)
    return list(map(Edge, numbers.tolist(), *problem.edges[numbers].T.tolist()))


def _useful_edge_numbers(problem: DetourProblem) -> NDArray[np.intp]:
    """All but loops, which gain nothing, and edges that no bot survives."""
    origins, targets, _, damages = problem.edges.T
    return np.flatnonzero((origins != targets) & (damages < problem.max_health))


def piles(problem: DetourProblem) -> list[Pile]:
    groups = defaultdict(list)
    for medkit, (node, heal) in enumerate(problem.medkits.tolist()):
        if heal:
            groups[node, min(heal, problem.max_health)].append(medkit)
    taken = set(problem.taken)
    return [
        Pile(node, heal, sorted(group, key=lambda m: m not in taken), len(taken & set(group)))
        for (node, heal), group in groups.items()
    ]


def health_changes(problem: DetourProblem) -> list[int]:
    losses = set((-problem.edges[_useful_edge_numbers(problem), 3]).tolist()) - {0}
    return sorted(losses | {pile.heal for pile in piles(problem)})


def health_levels(problem: DetourProblem) -> range:
    """Every health that can occur, from the maximum down."""
    changes = health_changes(problem)
    step = math.gcd(problem.max_health - problem.health, *changes) or problem.max_health
    levels = range(problem.max_health, 0, -step)
    if len(levels) * len(changes) > MAX_TABLE_ROWS:
        raise TooLarge(
            f"{len(levels):,} health levels times {len(changes):,} amounts of damage and healing "
            f"is more than the STRIPS limit of {MAX_TABLE_ROWS:,}; use the numeric encoding"
        )
    return levels


def change_name(change: int) -> str:
    return f"gain{change}" if change > 0 else f"lose{-change}"


def results(levels: range, change: int) -> Iterator[tuple[int, int]]:
    """Health before and after, wherever the bot survives the change and feels it."""
    for old in levels:
        if 1 <= (new := min(old + change, levels[0])) != old:
            yield old, new
