"""`auto`: our best solver for the kind of problem."""

from importlib.metadata import version
from typing import Any, ClassVar

from botbench.core.check import Problem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.labels import Labels


class Auto:
    kinds: ClassVar = {"detour", "tour"}
    proves_optimality = True
    specialised = True
    honours_work = True

    @property
    def version(self) -> str:
        return version("botbench")

    def warm_up(self, kind: str) -> None:
        _best_for(kind).warm_up(kind)

    def solve(self, problem: Problem, deadline: Deadline, seed: int) -> Answer:
        answer: Answer = _best_for(problem.kind).solve(problem, deadline, seed)
        return answer


def _best_for(kind: str) -> Any:
    if kind == "detour":
        return Labels()
    from botbench.planning.solvers.tour_auto import TourAuto

    return TourAuto()
