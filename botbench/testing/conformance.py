"""Does a solver keep to the protocol? A verdict that says what to mend."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from botbench.planning.budget import SolverWorker
from botbench.planning.cases import Case
from botbench.planning.kinds import KINDS
from botbench.planning.protocol import Status
from botbench.planning.result import Result

SEED = 1
SHORT_SECONDS = 0.3
PATIENT_SECONDS = 5.0
"""Some solvers use all the time that they get, so this is only for one that needs it."""
_ON_TIME_SECONDS = 0.05

Grade = Literal["pass", "warn", "fail"]
Judgement = tuple[Grade, str]


@dataclass(frozen=True)
class Finding:
    kind: str
    check: str
    outcome: Grade
    detail: str


@dataclass(frozen=True)
class Crash:
    """The first case of a kind on which the solver crashed or ran out of memory."""

    case: Case
    result: Result
    """Its `message` has the exception or the signal, and its `output` the traceback."""


@dataclass(frozen=True)
class Verdict:
    solver: str
    findings: list[Finding]
    crashes: list[Crash]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome == "fail"]

    @property
    def passed(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.passed


def check_solver(solver: Any, *, lateness: float = 1.0) -> Verdict:
    """Check that a solver keeps to the protocol. The verdict is true if it passes.

    `lateness` is how many seconds past a deadline count as ignoring it.
    """
    with SolverWorker(solver) as worker:
        examiner = _Examiner(worker, lateness)
        findings = list(examiner.findings())
        return Verdict(worker.spec.name, findings, list(examiner.crashes.values()))


class _Examiner:
    def __init__(self, worker: SolverWorker, lateness: float) -> None:
        self._worker, self._lateness = worker, lateness
        self._seconds = SHORT_SECONDS
        self.crashes: dict[str, Crash] = {}

    def findings(self) -> Iterator[Finding]:
        info = self._worker.info
        if info.unavailable:
            yield Finding("", "loading", "fail", f"unavailable: {info.unavailable}")
        elif not info.kinds or set(info.kinds) - set(KINDS):
            detail = f"`kinds` must hold some of {list(KINDS)}, not {list(info.kinds)}"
            yield Finding("", "loading", "fail", detail)
        else:
            for kind in info.kinds:
                for check, (outcome, detail) in self._examine(kind):
                    yield Finding(kind, check, outcome, detail)

    def _examine(self, kind: str) -> Iterator[tuple[str, Judgement]]:
        cases = KINDS[kind].cases()
        answers, self._seconds = [], SHORT_SECONDS
        for case in cases.solvable:
            result = self._patiently(case)
            if not result.solved and self._was_killed(result, self._seconds):
                yield "deadline", ("fail", _overrun(case))
                return
            answers.append((case, result))
        yield "valid plans", _valid_plans(answers)
        yield "known optima", _known_optima(answers, self._worker.info.proves_optimality)
        if cases.unsolvable:
            yield "unsolvable", _unsolvable(cases.unsolvable, self._solve(cases.unsolvable, 1.0))
        yield "repeatability", self._repeatability(cases.roomy)
        yield "deadline", self._deadline(cases.hard)

    def _solve(self, case: Case, seconds: float) -> Result:
        for _ in range(2):
            result = self._worker.solve(
                case.problem, seconds + self._lateness, SEED, deadline=seconds
            )
            if not result.disturbed:
                break
        if result.status in (Status.CRASHED, Status.OUT_OF_MEMORY):
            self.crashes.setdefault(case.problem.kind, Crash(case, result))
        return result

    def _was_killed(self, result: Result, seconds: float) -> bool:
        return result.seconds >= seconds + self._lateness

    def _patiently(self, case: Case) -> Result:
        result = self._solve(case, self._seconds)
        if result.status == "timeout" and self._seconds < PATIENT_SECONDS:
            self._seconds = PATIENT_SECONDS
            result = self._solve(case, self._seconds)
        return result

    def _repeatability(self, case: Case) -> Judgement:
        results = [self._patiently(case)]
        if results[0].solved:
            results += [self._solve(case, self._seconds) for _ in range(2)]
        if fault := next(filter(None, (_fault(case, result) for result in results)), None):
            return "fail", fault
        if not results[0].solved:
            return "warn", f"not tested: no plan for {case.name}"
        if all(result.plan == results[0].plan for result in results):
            return "pass", "the same seed gave the same plan three times"
        if any(result.seconds > self._seconds / 2 for result in results):
            return "warn", "the same seed gave different plans, in runs that the clock ended"
        return "fail", (
            f"the same seed gave different plans for {case.name}; "
            "draw every random choice from `seed`, and keep no state between calls"
        )

    def _deadline(self, case: Case) -> Judgement:
        result = self._solve(case, SHORT_SECONDS)
        late = result.seconds - SHORT_SECONDS
        if result.status.is_fault:
            return "fail", _fault(case, result)
        if self._was_killed(result, SHORT_SECONDS):
            if result.solved:
                return "warn", "had to be killed, but the plan that it offered counts"
            return "fail", _overrun(case)
        if late > _ON_TIME_SECONDS:
            return "warn", f"answered {late:.2f} s late, so only an earlier offer would count"
        return "pass", f"answered {result.status} in time on {case.name}"


def _overrun(case: Case) -> str:
    return (
        f"ran past its deadline on {case.name} and was killed; return when `deadline.expired()`, "
        "or hand over plans with `deadline.offer(plan)`"
    )


def _fault(case: Case, result: Result) -> str:
    """What is wrong with an answer to a solvable case, leaving its cost aside."""
    if result.status.is_fault:
        return f"{case.name}: {result.status}: {result.message}"
    if result.status == "unsolvable":
        return f'{case.name}: it has a plan; without a proof, answer "gave_up", not "unsolvable"'
    return ""


def _valid_plans(answers: list[tuple[Case, Result]]) -> Judgement:
    if fault := next(filter(None, (_fault(*answer) for answer in answers)), None):
        return "fail", fault
    missed = [f"{case.name} ({result.status})" for case, result in answers if not result.solved]
    if len(missed) == len(answers):
        return "fail", f"no plan for any small case, such as {missed[0]}"
    if missed:
        return "warn", f"no plan for {', '.join(missed)}"
    return "pass", f"all {len(answers)} plans are legal"


def _known_optima(answers: list[tuple[Case, Result]], proves_optimality: bool) -> Judgement:
    for case, result in answers:
        assert case.optimum is not None
        if result.status == "optimal" and result.cost != case.optimum:
            return "fail", (
                f"{case.name}: claims that {result.cost:g} is optimal, but {case.optimum:g} is; "
                'without a proof, answer "feasible"'
            )
        if result.bound is not None and result.bound > case.optimum * (1 + 1e-9):
            return "fail", (
                f"{case.name}: the bound {result.bound:g} is above the optimum, {case.optimum:g}"
            )
    found = sum(result.cost == case.optimum for case, result in answers)
    proved = sum(result.status == "optimal" for _, result in answers)
    detail = f"found {found} of {len(answers)} and proved {proved}, with no false claim"
    if proves_optimality and not proved:
        return "warn", f"{detail}, though it sets `proves_optimality`"
    return "pass", detail


def _unsolvable(case: Case, result: Result) -> Judgement:
    if result.status.is_fault:
        advice = 'where there is no plan, answer "unsolvable" or "gave_up"'
        return "fail", f"{_fault(case, result)}; {advice}"
    return "pass", f"answered {result.status} on {case.name}"
