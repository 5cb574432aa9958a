"""Any engine of unified-planning, as `up:ENGINE`."""

import time
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from importlib.metadata import PackageNotFoundError, distributions, version
from importlib.util import find_spec
from typing import Any, ClassVar

from botbench.core.detour import DetourProblem
from botbench.core.errors import Failure, InputError, did_you_mean
from botbench.pddl import check_encoding
from botbench.pddl.parts import TooLarge
from botbench.planning.backends.costs import (
    DOWNWARD_LIMIT,
    FLOAT32_LIMIT,
    Fitted,
    can_overflow,
    fit_costs,
)
from botbench.planning.backends.enhsp import UNSOLVABLE_PHRASES, check_options, missing_java
from botbench.planning.backends.peer import Peer
from botbench.planning.plugins import option_names
from botbench.planning.protocol import Answer, Deadline

_WITHOUT_PLAN = {"TIMEOUT": "timeout", "UNSUPPORTED_PROBLEM": "unsupported"}


class UnifiedPlanning(Peer):
    """Without `encoding`, the first one that the engine takes. Other options go to the engine."""

    kinds: ClassVar = {"detour"}
    package = "unified-planning"

    def __init__(self, engine: str = "", encoding: str | None = None, **parameters: Any) -> None:
        self.engine, self.parameters = str(engine), parameters
        self.chosen_encoding = None if encoding is None else check_encoding(encoding)

    @property
    def version(self) -> str:
        with suppress(PackageNotFoundError):
            return f"{super().version}, {self._engine_package} {version(self._engine_package)}"
        return super().version

    @property
    def proves_optimality(self) -> bool:
        if self.unavailable() or self._encoding not in ("numeric", "strips"):
            return False
        from unified_planning.engines import OptimalityGuarantee

        return bool(self._engine_class.satisfies(OptimalityGuarantee.SOLVED_OPTIMALLY))

    def unavailable(self) -> str | None:
        if reason := super().unavailable():
            return reason
        if not self.engine:
            return _engines_on_offer()
        if self.engine not in self._factory.engines:
            return self._why_missing()
        self._check_engine()
        return missing_java() if "enhsp" in self.engine else None

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        from botbench.planning.backends.up_model import Model

        if self._encoding is None:
            refused = self.chosen_encoding or "any of our encodings"
            return Answer("unsupported", message=f"{self.engine} does not take {refused}")
        began = time.perf_counter()
        fitted = fit_costs(problem, self._cost_limit)
        try:
            model = Model(fitted.problem, self._encoding, self._engine_class)
        except TooLarge as error:
            return Answer("unsupported", message=str(error))
        encoded = time.perf_counter()
        with self._factory.OneshotPlanner(name=self.engine, params=self.parameters) as planner:
            planner.skip_checks = True  # The choice of encoding has made them.
            result = planner.solve(model.problem, timeout=_timeout(deadline))
        elapsed = time.perf_counter() - began
        inside = (result.metrics or {}).get("engine_internal_time", began + elapsed - encoded)
        stats = {"encode_seconds": max(0, elapsed - float(inside)), "search_seconds": float(inside)}
        return self._answer(result, model, fitted, stats)

    def _why_missing(self) -> str:
        """unified-planning leaves out an engine whose import fails, whatever the cause."""
        package = self._engine_package
        module = package.replace("-", "_")
        if find_spec(module) is None:
            return f"{package} is not installed: pip install {package}"
        try:
            import_module(self._engine_module)
        except ImportError as error:
            return f"{package} is installed, but importing it fails: {error}"
        return f"{package} is installed, but offers no engine {self.engine}"

    def _check_engine(self) -> None:
        if not self._engine_class.is_oneshot_planner():
            raise InputError(f"up:{self.engine} is an engine, but not a planner")
        known = ["encoding"]
        if self.engine != "enhsp-opt":  # It takes `params`, and never reads them.
            known += option_names(self._engine_class)
        for option in self.parameters.keys() - known:
            raise InputError(f"up:{self.engine} has no option {option} (it has {', '.join(known)})")
        if "enhsp" in self.engine:
            check_options(str(self.parameters.get("params", "")))

    def _answer(self, result: Any, model: Any, fitted: Fitted, stats: dict[str, float]) -> Answer:
        """Nothing checks an engine's status against its plan, so the plan comes first."""
        status = result.status.name
        log = "\n".join(entry.message for entry in result.log_messages or ())
        print(log[-8000:], flush=True)
        if result.plan is not None:
            plan = model.steps(result.plan)
            proved = status == "SOLVED_OPTIMALLY" and self._encoding != "strips-unit"
            optimal = proved and fitted.keeps_optimality(plan)
            return Answer("optimal" if optimal else "feasible", plan, stats=stats)
        if status == "MEMOUT" or "OutOfMemoryError" in log:
            raise MemoryError(f"{self.engine} ran out of memory")
        if status == "INTERNAL_ERROR":
            raise Failure(f"{self.engine} failed: {log.strip()[-300:]}")
        if status == "UNSOLVABLE_PROVEN" and self._is_proof(log, fitted):
            return Answer("unsolvable", stats=stats)
        return Answer(_WITHOUT_PLAN.get(status, "gave_up"), stats=stats)

    def _is_proof(self, log: str, fitted: Fitted) -> bool:
        """The ENHSP engine reports a proof after any run without a plan, even a pruned one."""
        if "enhsp" not in self.engine:
            return not can_overflow(fitted.problem, fitted.limit)
        return not self.parameters and any(phrase in log for phrase in UNSOLVABLE_PHRASES)

    @property
    def _engine_class(self) -> Any:
        return self._factory.engine(self.engine)

    @property
    def _cost_limit(self) -> int:
        return FLOAT32_LIMIT if "enhsp" in self.engine else DOWNWARD_LIMIT

    @cached_property
    def _encoding(self) -> str | None:
        from botbench.planning.backends.up_model import supported_encoding

        return supported_encoding(self._engine_class, self.chosen_encoding)

    @cached_property
    def _factory(self) -> Any:
        from unified_planning.environment import get_environment

        environment = get_environment()
        environment.credits_stream = None
        return environment.factory

    @property
    def _engine_package(self) -> str:
        return self._engine_module.partition(".")[0].replace("_", "-")

    @cached_property
    def _engine_module(self) -> str:
        from unified_planning.engines.factory import DEFAULT_ENGINES

        if self.engine in self._factory.engines:
            return self._engine_class.__module__
        if self.engine in DEFAULT_ENGINES:
            return DEFAULT_ENGINES[self.engine][0]
        known = [name for name, (home, _) in DEFAULT_ENGINES.items() if home.startswith("up_")]
        raise InputError(f"unknown engine {self.engine!r}; {did_you_mean(self.engine, known)}")


def _engines_on_offer() -> str:
    """From the packages' names, since importing unified-planning would slow `botbench solvers`."""
    names = (entry.name.lower().replace("_", "-") for entry in distributions())
    packages = sorted({name for name in names if name.startswith("up-")})
    if not packages:
        return "no engine is installed: pip install up-enhsp, then use up:enhsp"
    return "name an engine: " + ", ".join(name.replace("-", ":", 1) for name in packages)


def _timeout(deadline: Deadline) -> float | None:
    seconds = deadline.remaining()
    return None if seconds == float("inf") else max(seconds, 0.001)
