"""The solver around the search."""

from typing import ClassVar

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.local_search import LocalSearch
from botbench.planning.solvers.tours import Costs, Found
from botbench.planning.solvers.tours.base import Offer
from botbench.planning.solvers.tours.own import AnytimeSolver


class BranchCut(AnytimeSolver):
    """Without time for a proof, it gives its best tour and bound."""

    proves_optimality: ClassVar = True

    def warm_up(self, kind: str) -> None:
        """Small problems are proved before they need all of local search."""
        LocalSearch().warm_up(kind)
        super().warm_up(kind)

    def search(self, costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
        from botbench.planning.solvers.branch_cut.search import search

        return search(costs, offer, deadline, seed)
