"""`auto` for tours."""

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.held_karp import HeldKarp
from botbench.planning.solvers.local_search import LocalSearch
from botbench.planning.solvers.tours.own import OwnSolver


class TourAuto(OwnSolver):
    def warm_up(self, kind: str) -> None:
        HeldKarp().warm_up(kind)
        LocalSearch().warm_up(kind)

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        solver = HeldKarp() if len(problem.distances) <= 18 else LocalSearch()
        return solver.solve(problem, deadline, seed)
