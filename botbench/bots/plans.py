"""Asking a planner, and telling a hard problem from a broken solver."""

import logging

from botbench.adapters.planner import Planner
from botbench.core.check import Problem
from botbench.core.errors import Failure

NO_FAULT = ("unsolvable", "timeout", "gave_up", "out_of_memory")
MISSING = ("unavailable", "unsupported")


class SolverFault(Failure):
    def __init__(self, message: str, status: str) -> None:
        super().__init__(message)
        self.status = status


def plan_or_none(planner: Planner, problem: Problem, seed: int) -> list | None:
    result = planner.plan(problem, seed)
    if result.solved:
        return result.plan
    report = f"no plan from {result.solver} ({result.status}) {result.message}".strip()
    if result.status not in NO_FAULT:
        raise SolverFault(report, "unavailable" if result.status in MISSING else "crashed")
    if result.status != "unsolvable":
        logging.getLogger("botbench").warning(report)
    return None
