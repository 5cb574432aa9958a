"""The solver around the table: its memory limit and its integer width."""

import math
from typing import ClassVar

import numpy as np

from botbench.core.errors import InputError
from botbench.core.tour import TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.held_karp.shape import table_shape
from botbench.planning.solvers.tours import Costs, Found, solve_tour
from botbench.planning.solvers.tours.own import OwnSolver


class _TooLarge(Exception):
    pass


class HeldKarp(OwnSolver):
    """Time and memory double with each city. `memory_mb` limits the table."""

    proves_optimality: ClassVar = True

    def __init__(self, memory_mb: float = 800) -> None:
        if type(memory_mb) not in (int, float) or not 0 < memory_mb < math.inf:
            raise InputError(f"memory_mb must be a number above zero, not {memory_mb!r}")
        self._most_bytes = memory_mb * 1e6

    def warm_up(self, kind: str) -> None:
        from botbench.planning.solvers.held_karp.table import shortest_tour

        for entry in (np.int32, np.int64):
            shortest_tour(np.zeros((4, 4), np.int64), entry, Deadline())

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        try:
            self._check_memory(len(problem.distances), np.int32)
            return solve_tour(problem, deadline, lambda costs, _: self.search(costs, deadline))
        except _TooLarge as reason:
            return Answer("unsupported", message=str(reason))

    def search(self, costs: Costs, deadline: Deadline) -> Found:
        from botbench.planning.solvers.held_karp.table import shortest_tour

        size = len(costs.matrix)
        entry = np.int32 if size * (costs.missing or costs.longest) < 2**31 else np.int64
        self._check_memory(size, entry)
        tour = shortest_tour(costs.matrix, entry, deadline)
        return Found(tour, costs.length(tour), {"expansions": (size - 1) * 2 ** (size - 2)})

    def _check_memory(self, size: int, entry: type) -> None:
        if size > 3 and math.prod(table_shape(size)) * np.dtype(entry).itemsize > self._most_bytes:
            raise _TooLarge(
                f"the table for {size:,} cities does not fit in {self._most_bytes / 1e6:g} MB; "
                "branch-cut proves larger tours"
            )
