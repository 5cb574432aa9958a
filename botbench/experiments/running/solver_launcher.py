"""Solvers as contenders: which ones take part, and how each is run."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from botbench.core.errors import InputError
from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.results.records import Contender, Record, SolverRun, digest
from botbench.experiments.running.fingerprints import Snapshot, distinct
from botbench.experiments.running.sources import TimedProblem
from botbench.planning.budget import SolverWorker
from botbench.planning.plugins import Plugin, installed
from botbench.planning.protocol import Scope, Status
from botbench.planning.registry import GROUP, SolverInfo, describe, resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB

_FRONTS = ("auto", "up")
"""They stand for other solvers, so they take part only when named."""


@dataclass(frozen=True)
class SolverLauncher:
    contender: Contender
    snapshots: tuple[Snapshot, ...]
    kinds: tuple[str, ...]
    """Empty if it could not be loaded."""
    address: str | None
    """What `--solver` takes to run it with the same options, from any folder."""
    budget: float
    memory_mb: int

    @property
    def plugin(self) -> Plugin:
        return self.snapshots[0].plugin

    @property
    def worker_key(self) -> str:
        return self.contender.fingerprint

    def open(self, plugins: list[Plugin], core: int) -> SolverWorker:
        return SolverWorker(plugins[0], self.memory_mb, core)

    def run(
        self, worker: SolverWorker, plugins: list[Plugin], content: TimedProblem, seed: int
    ) -> Record:
        expected = self.contender.version
        if expected and not (info := worker.info).unavailable and info.version != expected:
            message = f"its version is {info.version!r} where it runs, not {expected!r}"
            return {"status": Status.UNAVAILABLE, "message": message}
        result = worker.solve(content.problem, self.budget, seed)
        if result.disturbed and result.status in (Status.TIMEOUT, Status.GAVE_UP):
            result = replace(result, status=Status.DISTURBED)
        return SolverRun.record_of(replace(result, prepare_seconds=content.prepare_seconds))


def solver_launchers(
    names: Sequence[Any] | None,
    *,
    encoding: str | None = None,
    budget: float = THINKING_SECONDS,
    memory_mb: int = DEFAULT_MEMORY_MB,
    seeds: int = 1,
) -> list[SolverLauncher]:
    """The named solvers, or every installed one."""
    default = [name for name in installed(GROUP) if name not in _FRONTS]
    specs = distinct([resolve(name) for name in names or default])
    launchers = []
    for spec, info in zip(specs, describe_all(specs, memory_mb, bool(names)), strict=True):
        address = spec.address
        if encoding and "encoding" in info.options and "encoding" not in spec.options:
            spec = replace(spec, options={"encoding": encoding} | spec.options)
            address = address and _with_option(address, f"encoding={encoding}")
        snapshot = Snapshot.take(spec)
        contender = Contender(
            name=spec.name,
            fingerprint=digest(snapshot.fingerprint, info.version, float(budget), memory_mb),
            seeds=seeds,
            version=info.version,
            proves_optimality=info.proves_optimality,
            specialised=info.scope is Scope.SPECIALISED,
            tuned=info.scope is Scope.TUNED,
        )
        launchers.append(
            SolverLauncher(contender, (snapshot,), info.kinds, address, budget, memory_mb)
        )
    return launchers


def _with_option(name: str, option: str) -> str:
    return f"{name[:-1]},{option}]" if name.endswith("]") else f"{name}[{option}]"


def describe_all(specs: list[Plugin], memory_mb: int, named: bool) -> list[SolverInfo]:
    """Other people's code is imported in workers, where it may hang or crash."""
    with ExitStack() as stack:
        workers = [
            None if spec.is_built_in else stack.enter_context(SolverWorker(spec, memory_mb))
            for spec in specs
        ]
        return [_describe(*pair, named) for pair in zip(specs, workers, strict=True)]


def _describe(spec: Plugin, worker: SolverWorker | None, named: bool) -> SolverInfo:
    try:
        return worker.info if worker else describe(spec)
    except Exception as error:
        if named and isinstance(error, InputError):
            raise
        return SolverInfo(spec.name)  # Its first run will report the fault.
