"""The solver around the search."""

from typing import ClassVar

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours import Costs, Found
from botbench.planning.solvers.tours.base import Offer
from botbench.planning.solvers.tours.own import AnytimeSolver


class LocalSearch(AnytimeSolver):
    """It says `optimal` only when its bound happens to meet its tour."""

    proves_optimality: ClassVar = False

    def search(self, costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
        from botbench.planning.solvers.local_search.run import search

        return search(costs, offer, deadline, seed)
