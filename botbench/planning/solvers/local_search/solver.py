"""The solver: sharpen the candidates, then kick until time is up or nothing improves."""

from typing import ClassVar

import numpy as np

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.tours import solve_tour
from botbench.planning.solvers.tours.own import OwnSolver


class LocalSearch(OwnSolver):
    """It says `optimal` only when its bound happens to meet its tour."""

    proves_optimality: ClassVar = False

    def warm_up(self, kind: str) -> None:
        distances = np.random.default_rng(0).integers(1, 1000, (40, 40))
        for matrix in (distances, distances + distances.T):
            self.solve(TourProblem(matrix), Deadline(work=20_000), 0)

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        from botbench.planning.solvers.local_search.run import search

        return solve_tour(
            problem,
            deadline,
            lambda costs, offer: search(costs, offer, deadline, seed),
            anytime=True,
        )
