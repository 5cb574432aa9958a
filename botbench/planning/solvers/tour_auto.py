"""`auto` for tours: the table for a few cities, and branch and cut for more."""

from typing import ClassVar

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut import BranchCut
from botbench.planning.solvers.held_karp import HeldKarp
from botbench.planning.solvers.tours import Costs, Found
from botbench.planning.solvers.tours.base import Offer
from botbench.planning.solvers.tours.own import AnytimeSolver

_MOST_CITIES_FOR_THE_TABLE = 19


class TourAuto(AnytimeSolver):
    proves_optimality: ClassVar = True

    def warm_up(self, kind: str) -> None:
        HeldKarp().warm_up(kind)
        BranchCut().warm_up(kind)

    def search(self, costs: Costs, offer: Offer, deadline: Deadline, seed: int) -> Found:
        if len(costs.matrix) <= _MOST_CITIES_FOR_THE_TABLE:
            return HeldKarp().search(costs, deadline)
        return BranchCut().search(costs, offer, deadline, seed)
