"""The budget: a warmed-up solver, timed from outside and killed if it overruns."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.core.limits import MAX_BUDGET_SECONDS, as_seed
from botbench.core.rules import THINKING_SECONDS
from botbench.planning.host import host_solver
from botbench.planning.kinds import tiny_problem
from botbench.planning.offers import Offers
from botbench.planning.protocol import Answer, Status
from botbench.planning.registry import SolverInfo, resolve
from botbench.planning.result import Result
from botbench.supervisor.usage import Meter, Usage
from botbench.supervisor.worker import DEFAULT_MEMORY_MB, Worker, WorkerDied

LOAD_SECONDS = 60.0
"""The limit on importing a solver, and on the `warm_up` of a plug-in."""
COMPILE_SECONDS = 600.0
"""The limit on our own `warm_up`, which may have kernels to compile on a slow machine."""
TRIAL_SECONDS = 10.0
"""The limit on the tiny problem. Like the others, it is off the clock."""

_TRIAL_DEADLINE_SECONDS = 0.3
_HAND_OVER_SECONDS = 0.05
"""Kept back from the solver's deadline, so that an answer given at its very end still counts."""
_GRACE_SECONDS = 0.05
"""An answer this late does not count, but its worker is spared and stays warm."""
_BEARABLE_SHARE, _BEARABLE_SECONDS = 0.25, 0.1
"""A run is disturbed when it lost more than both to other processes."""
_STOPPED = Answer(Status.TIMEOUT, message="stopped at the end of the budget")


class _Fault(Exception):
    """The worker gave no answer."""

    def __init__(self, status: str, message: str) -> None:
        self.status, self.message = status, message


def check_budget(budget: float) -> None:
    if not 0 < budget <= MAX_BUDGET_SECONDS:
        raise InputError(
            f"the budget must be above 0 and at most {MAX_BUDGET_SECONDS:,} seconds, not {budget:g}"
        )


class SolverWorker:
    """One solver in its own process, started again whenever it had to be killed."""

    def __init__(
        self, solver: Any = "auto", memory_mb: int = DEFAULT_MEMORY_MB, core: int | None = None
    ) -> None:
        self.spec = resolve(solver)
        self._memory_mb, self._core = memory_mb, core
        self._failed_trials: set[str] = set()
        self._hang = self._traceback = ""
        self._start()

    @property
    def info(self) -> SolverInfo:
        try:
            return self._load()
        except _Fault as fault:
            return SolverInfo(self.spec.name, unavailable=f"failed to load: {fault.message}")

    @property
    def is_warm(self) -> bool:
        return self._alive and bool(self._warm_kinds)

    def warm_up(self, kind: str) -> None:
        """Get ready ahead of time. If that fails, `solve` will tell how."""
        with suppress(_Fault):
            self._get_ready(kind)

    def solve(
        self,
        problem: Problem,
        budget: float = THINKING_SECONDS,
        seed: int = 0,
        work: float = math.inf,
        deadline: float | None = None,
    ) -> Result:
        """`deadline` is the time that the solver is told it has; by default, nearly the budget."""
        if budget != math.inf or work == math.inf:
            check_budget(budget)
        seed = as_seed(seed)
        if deadline is None:
            deadline = budget - min(_HAND_OVER_SECONDS, budget / 5)
        try:
            self._get_ready(problem.kind)
            self._worker.clear_output()
            self._traceback = ""
            result = self._timed_run(problem, budget, deadline, work, seed)
        except _Fault as fault:
            result = Result(status=Status(fault.status), message=fault.message)
        except KeyboardInterrupt:
            self._kill()
            raise
        return replace(result, solver=self.spec.name, output=self._worker.output + self._traceback)

    def close(self) -> None:
        self._alive = False
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> None:
        self._worker = Worker(host_solver, self.spec, memory_mb=self._memory_mb, core=self._core)
        self._worker.send(("load",))
        self._alive = True
        self._info: SolverInfo | None = None
        self._warm_kinds: set[str] = set()

    def _kill(self) -> None:
        self._alive = False
        self._worker.kill()

    def _load(self) -> SolverInfo:
        if self._hang:
            raise _Fault("timeout", self._hang)
        if not self._alive:
            self._worker.close()
            self._start()
        if self._info is None:
            try:
                self._info = self._reply(LOAD_SECONDS, "loading")
            except (_Fault, InputError):
                self._kill()
                raise
        return self._info

    def _get_ready(self, kind: str) -> None:
        info = self._load()
        if info.unavailable:
            raise _Fault("unavailable", info.unavailable)
        if kind not in info.kinds:
            raise _Fault("unsupported", f"{self.spec.name} does not solve {kind} problems")
        if kind in self._warm_kinds:
            return
        self._worker.send(("warm_up", kind))
        self._reply(COMPILE_SECONDS if self.spec.is_built_in else LOAD_SECONDS, "warming up")
        if kind not in self._failed_trials:
            self._timed_run(tiny_problem(kind), TRIAL_SECONDS, _TRIAL_DEADLINE_SECONDS, math.inf, 0)
        if self._alive:
            self._warm_kinds.add(kind)
        else:
            # Only the real problem decides the status, so go on without the trial.
            self._failed_trials.add(kind)
            self._get_ready(kind)

    def _receive(self, timeout: float) -> tuple[str, Any]:
        try:
            tag, value = self._worker.receive(timeout)
            if tag == "traceback":
                self._traceback = value
                tag, value = self._worker.receive(LOAD_SECONDS)
        except WorkerDied as death:
            tag, value = death.status, death.reason
            self._alive = False
        if tag == "bad_input":
            raise InputError(value)
        if tag not in ("done", "offer"):
            raise _Fault(tag, value)
        return tag, value

    def _reply(self, timeout: float, doing: str) -> Any:
        """A solver that hangs off the clock would do so again, and is not waited for twice."""
        try:
            return self._receive(timeout)[1]
        except TimeoutError:
            self._kill()
            self._hang = f"still {doing} after {timeout:g} s"
            raise _Fault("timeout", self._hang) from None

    def _timed_run(
        self, problem: Problem, budget: float, deadline: float, work: float, seed: int
    ) -> Result:
        self._worker.send(("solve", problem, deadline, work, seed))
        self._reply(LOAD_SECONDS, "reading the problem")
        meter, offers = self._worker.meter(), Offers()
        began = time.perf_counter()
        self._worker.send("go")
        try:
            answer, seconds = self._await_answer(began, budget, meter, offers)
        except _Fault as fault:
            seconds, usage = time.perf_counter() - began, meter.usage()
            result = Result(status=Status(fault.status), message=fault.message)
        else:
            usage = meter.usage()
            if answer is None:
                self._kill()
            result = offers.judge(problem, answer or _STOPPED, seconds)
        return _with_usage(replace(result, seconds=seconds), usage, budget)

    def _await_answer(
        self, began: float, budget: float, meter: Meter, offers: Offers
    ) -> tuple[Answer | None, float]:
        """The answer, whose plan is JSON, and its time. None if the worker has to be stopped."""
        end = began + budget + _GRACE_SECONDS
        while True:
            if time.perf_counter() >= meter.next_look:
                meter.look()
            try:
                tag, value = self._receive(min(end, meter.next_look) - time.perf_counter())
            except TimeoutError:
                if time.perf_counter() < end:
                    continue
                return None, budget
            except _Fault as fault:
                if not offers.plans or fault.status != Status.OUT_OF_MEMORY:
                    raise
                seconds = min(time.perf_counter() - began, budget)
                return Answer(Status.GAVE_UP, message=f"stopped: {fault.message}"), seconds
            seconds = self._worker.arrival - began
            if tag == "done":
                return (value, seconds) if seconds <= budget else (_STOPPED, budget)
            if seconds <= budget:
                offers.add(seconds, *value)
            elif self._worker.arrival > end:
                return None, budget


def _with_usage(result: Result, usage: Usage, budget: float) -> Result:
    """A fault is the solver's own, however little time it had."""
    bearable = max(_BEARABLE_SHARE * result.seconds, min(_BEARABLE_SECONDS, budget / 4))
    is_timed = not result.status.is_fault and result.status is not Status.UNSUPPORTED
    if is_timed and usage.lost_seconds > bearable:
        note = f"other processes had its core for {usage.lost_seconds:.2f} s"
        message = f"{result.message}; {note}".removeprefix("; ")
        result = replace(result, disturbed=True, message=message)
    return replace(result, cpu_seconds=usage.cpu_seconds, peak_mb=round(usage.peak_mb, 1))
