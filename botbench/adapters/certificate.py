"""What generators ask of the planner. Work limits the answers, so that they repeat."""

import math
from bisect import bisect_left
from dataclasses import replace
from typing import Any

from botbench.adapters.detours import detour_task
from botbench.adapters.planner import Planner
from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.level import Certificate, Level
from botbench.core.rules import FULL_HEALTH
from botbench.core.survey import known_map
from botbench.planning.protocol import Status
from botbench.planning.result import Result

WORK = 5_000_000
WORK_TO_IMPROVE = 1_000_000


def certify(level: Level, solver: Any = "auto") -> Level:
    """The same level with the solver's answer to its contracted problem, whatever that is.

    A plan that the generator found stays, unless the solver finds one that costs no more.
    """
    own = level.certificate
    with Planner(solver, budget=math.inf, work=WORK_TO_IMPROVE if own else WORK) as planner:
        try:
            problem = detour_task(known_map(level)).problem
        except InputError:
            found = Result(solver=planner.spec.name, status=Status.GAVE_UP)
        else:
            found = planner.answer(problem)
    if own and (found.cost is None or found.cost > (own.cost or 0)):
        return level
    certificate = Certificate.model_validate(found, from_attributes=True)
    return level.model_copy(update={"certificate": certificate})


def harshest_hazard(level: Level) -> int:
    """The highest multiple of the level's hazard at which a plan is found, or 0.

    The solver is always ours, because the answer becomes part of a level.
    """
    problems, solved, too_large = _Hazards(known_map(level)), {0}, None
    with Planner("labels", budget=math.inf, work=WORK) as planner:

        def is_deadly(factor: int) -> bool:
            nonlocal too_large
            try:
                problem = problems.at(factor)
            except InputError as error:
                too_large = error  # Harsher water means shorter crossings, and fewer.
                return False
            if planner.plan(problem).solved:
                solved.add(factor)
            return factor not in solved

        harshest = bisect_left(range(1, FULL_HEALTH), True, key=is_deadly)
    if harshest not in solved:
        raise InputError(f"cannot calibrate DamagePerSec, so please set it; {too_large}")
    return harshest


class _Hazards:
    """A level's problem at multiples of its hazard. Any plan will do, so nothing has a cost."""

    def __init__(self, known: KnownMap) -> None:
        self._known, self._mildest = known, FULL_HEALTH

    def at(self, factor: int) -> DetourProblem:
        """Harsher water only takes crossings away, so it needs no contraction of its own."""
        if factor < self._mildest:
            known = replace(self._known, hazards=self._known.hazards * factor)
            self._problem, self._mildest = detour_task(known).problem, factor
        edges = self._problem.edges * (1, 1, 0, factor) // (1, 1, 1, self._mildest)
        return replace(self._problem, edges=edges[edges[:, 3] < FULL_HEALTH])
