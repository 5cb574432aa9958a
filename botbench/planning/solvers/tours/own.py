"""What our own tour solvers have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.tours.base import Found, Offer, solve_tour
from botbench.planning.solvers.tours.costs import Costs

_WARM_UP_CITIES = 40
_WARM_UP_WORK = 30_000


class OwnSolver:
    kinds: ClassVar = {"tour"}
    version = "1"
    specialised: ClassVar = True
    honours_work: ClassVar = True


class AnytimeSolver(OwnSolver, ABC):
    """A solver that has a tour to show however early it is stopped."""

    @abstractmethod
    def search(self, costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found: ...

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        def search(costs: Costs, offer: Offer) -> Found:
            return self.search(costs, offer, deadline, seed)

        return solve_tour(problem, deadline, search, anytime=True)

    def warm_up(self, kind: str) -> None:
        """Solve problems that are hard enough to need every kernel."""
        numbers = np.arange(_WARM_UP_CITIES**2).reshape(_WARM_UP_CITIES, -1)
        scattered = (numbers**3 % 1009).astype(np.float64)
        for distances in (scattered, scattered + scattered.T):
            self.solve(TourProblem(distances), Deadline(work=_WARM_UP_WORK), 0)
