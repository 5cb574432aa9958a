"""`auto`: our best solver for the kind of problem."""

from importlib.metadata import version
from pkgutil import resolve_name
from typing import ClassVar

from botbench.core.check import Problem
from botbench.planning.kinds import KINDS
from botbench.planning.protocol import Answer, Deadline, Scope, Solver


class Auto:
    kinds: ClassVar = set(KINDS)
    scope = Scope.SPECIALISED
    proves_optimality = True
    honours_work = True

    @property
    def version(self) -> str:
        return version("botbench")

    def warm_up(self, kind: str) -> None:
        solver = _default_solver(kind)
        if hasattr(solver, "warm_up"):
            solver.warm_up(kind)

    def solve(self, problem: Problem, deadline: Deadline, seed: int) -> Answer:
        return _default_solver(problem.kind).solve(problem, deadline, seed)


def _default_solver(kind: str) -> Solver:
    solver: Solver = resolve_name(KINDS[kind].default_solver)()
    return solver
