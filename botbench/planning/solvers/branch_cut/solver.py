"""The solver around the search."""

from typing import ClassVar

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours import Costs, Found
from botbench.planning.solvers.tours.frame import Offer
from botbench.planning.solvers.tours.own import AnytimeSolver


class BranchCut(AnytimeSolver):
    """Without time for a proof, it gives its best tour and bound."""

    proves_optimality: ClassVar = True

    def search(self, costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
        from botbench.planning.solvers.branch_cut.search import search

        return search(costs, offer, deadline, seed)
