"""What mypy must see of the public API. An `ignore` that is not needed fails the check."""

from pathlib import Path
from typing import assert_type

import botbench
from botbench import Answer, Deadline, Level, Problem, Result, Solver, Status, TourProblem
from botbench.families.generated import FAMILIES
from botbench.planning.backends.cp_sat import CpSat
from botbench.planning.backends.didppy import Didppy
from botbench.planning.backends.enhsp import Enhsp, EnhspOptimal
from botbench.planning.backends.fast_downward import (
    FastDownward,
    FastDownwardOptimal,
    LamaFirst,
    LmCut,
    Symk,
)
from botbench.planning.backends.ortools_routing import OrtoolsRouting
from botbench.planning.backends.pyperplan import Pyperplan
from botbench.planning.backends.python_tsp import PythonTsp
from botbench.planning.backends.up import UnifiedPlanning
from botbench.planning.solvers.auto import Auto
from botbench.planning.solvers.greedy import Greedy
from botbench.planning.solvers.labels import Labels
from botbench.planning.solvers.tour_solvers import BranchCut, HeldKarp, LocalSearch
from botbench.planning.survival import Beam

SOLVERS: list[type[Solver]] = [
    Greedy,
    LamaFirst,
    LmCut,
    Didppy,
    Auto,
    Labels,
    Beam,
    Pyperplan,
    FastDownward,
    FastDownwardOptimal,
    Enhsp,
    EnhspOptimal,
    Symk,
    UnifiedPlanning,
    CpSat,
    HeldKarp,
    BranchCut,
    LocalSearch,
    OrtoolsRouting,
    PythonTsp,
]
BUILT_IN_FAMILIES: list[botbench.Family] = list(FAMILIES.values())


class WithoutBaseClass:
    kinds = frozenset({"tour"})

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        return Answer("feasible", list(range(len(problem.distances))))


class WithoutSeed:
    kinds = ("tour",)

    def solve(self, problem: TourProblem, deadline: Deadline) -> Answer:
        return Answer(Status.GAVE_UP)


def usage(file: Path) -> list[Solver]:
    assert_type(botbench.solve(file), Result)
    assert_type(botbench.solve(file).status, Status)
    assert_type(botbench.load_level(file), Level)
    assert_type(botbench.load_problem(file), Problem)
    botbench.slove(file)  # type: ignore[attr-defined]
    botbench.solve(file, budget="2")  # type: ignore[arg-type]
    return [WithoutBaseClass(), WithoutSeed()]  # type: ignore[list-item]
