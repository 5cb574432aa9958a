"""Where bots and generators get their plans."""

import logging
import math
import time
from dataclasses import replace
from typing import Any, Self

from botbench.core.check import Problem
from botbench.core.errors import Failure
from botbench.core.rules import THINKING_SECONDS
from botbench.planning.budget import SolverWorker
from botbench.planning.protocol import WORK_PER_SECOND, Deadline, Status
from botbench.planning.registry import resolve
from botbench.planning.result import Result, judge


class SolverFault(Failure):
    def __init__(self, message: str, status: str) -> None:
        super().__init__(message)
        self.status = status


class Planner:
    """Checked plans from any solver.

    Our own solvers run in this process and stop at a work limit of about half the budget, so the
    same question gets the same plan on any machine. Others cannot be trusted to stop, and run in
    a worker that the budget's clock can kill.
    """

    def __init__(
        self, solver: Any = "auto", budget: float = THINKING_SECONDS, work: float | None = None
    ) -> None:
        self.spec = resolve(solver)
        self._budget = budget
        self._work = budget * WORK_PER_SECOND / 2 if work is None else work
        trusted = self.spec.file is None and getattr(self.spec.load(), "honours_work", False)
        self._solver: Any = self.spec.build() if trusted else None
        self._worker = None if trusted else SolverWorker(self.spec)
        self._warm_kinds: set[str] = set()

    def solves(self, kind: str) -> bool:
        """Also true of a solver that cannot be loaded, so that asking it shows the fault."""
        if self._worker:
            return bool(self._worker.info.unavailable) or kind in self._worker.info.kinds
        return kind in self._solver.kinds

    def warm_up(self, kind: str) -> None:
        if self._worker:
            self._worker.warm_up(kind)
        elif kind in self._solver.kinds - self._warm_kinds and hasattr(self._solver, "warm_up"):
            self._solver.warm_up(kind)
            self._warm_kinds.add(kind)

    def plan(self, problem: Problem, seed: int = 0) -> Result:
        if self._worker:
            # Other solvers count no work, so they get the time that ours would need for it.
            budget = self._work / WORK_PER_SECOND if self._budget == math.inf else self._budget
            return self._worker.solve(problem, budget, seed)
        if problem.kind not in self._solver.kinds:
            message = f"{self.spec.name} does not solve {problem.kind} problems"
            return Result(solver=self.spec.name, status=Status.UNSUPPORTED, message=message)
        if self._budget < math.inf:  # With no clock, only what this problem needs is compiled.
            self.warm_up(problem.kind)
        began = time.perf_counter()
        answer = self._solver.solve(problem, Deadline(self._budget, self._work), seed)
        seconds = time.perf_counter() - began
        return replace(judge(problem, answer), solver=self.spec.name, seconds=seconds)

    def answer(self, problem: Problem, seed: int = 0) -> Result:
        """Like `plan`, but a solver that is missing or broken is an error and no result."""
        result = self.plan(problem, seed)
        if result.status in (Status.UNAVAILABLE, Status.UNSUPPORTED):
            raise SolverFault(_report(result), "unavailable")
        if result.status in (Status.INVALID, Status.CRASHED):
            raise SolverFault(_report(result), "crashed")
        return result

    def plan_or_none(self, problem: Problem, seed: int = 0) -> Any:
        """A solver that finds no plan, and cannot rule one out, is worth a warning."""
        result = self.answer(problem, seed)
        if not result.solved and result.status != Status.UNSOLVABLE:
            logging.getLogger("botbench").warning(_report(result))
        return result.plan

    def plan_briefly(self, problem: Problem, seed: int, share: float) -> Any:
        """A plan, if one of our own solvers finds it in this share of the usual work."""
        if self._worker:
            return None
        deadline = Deadline(self._budget, self._work * share)
        return judge(problem, self._solver.solve(problem, deadline, seed)).plan

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _report(result: Result) -> str:
    return f"no plan from {result.solver} ({result.status}) {result.message}".strip()
