"""OR-Tools' CP-SAT on one thread. Both kinds of problem become a circuit."""

from importlib import import_module
from typing import ClassVar

from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.tour import TourProblem
from botbench.planning.backends.peer import Peer
from botbench.planning.protocol import Answer, Deadline, Scope


class CpSat(Peer):
    kinds: ClassVar = {"detour", "tour"}
    package = "ortools"
    proves_optimality = True
    scope = Scope.TUNED

    def warm_up(self, kind: str) -> None:
        import_module("ortools.sat.python.cp_model")

    def solve(self, problem: Problem, deadline: Deadline, seed: int) -> Answer:
        from botbench.planning.backends.cp_sat.circuit import solve_circuit
        from botbench.planning.backends.cp_sat.detours import solve_detours

        if isinstance(problem, TourProblem):
            return solve_circuit(problem, deadline, seed)
        assert isinstance(problem, DetourProblem)
        return solve_detours(problem, deadline, seed)
