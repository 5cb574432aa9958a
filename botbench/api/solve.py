"""Solve a level, a problem or a file within the budget."""

import time
from dataclasses import replace
from importlib import import_module
from typing import Any

from botbench.adapters.sources import as_problem, is_path, open_source
from botbench.core.level import Level
from botbench.core.rules import THINKING_SECONDS
from botbench.planning.budget import SolverWorker, check_budget
from botbench.planning.result import Result
from botbench.planning.worker_cache import borrowed_worker
from botbench.supervisor.worker import DEFAULT_MEMORY_MB


def solve(
    source: Any,
    solver: Any = "auto",
    budget: float = THINKING_SECONDS,
    *,
    graph: str = "contracted",
    seed: int = 0,
    memory_mb: int = DEFAULT_MEMORY_MB,
) -> Result:
    """Solve anything that `load_problem` takes.

    Calls that follow one another share a built-in solver's worker. To share that of your own
    solver, pass a `SolverWorker` as the solver.
    """
    check_budget(budget)
    if not isinstance(solver, SolverWorker):
        with borrowed_worker(solver, memory_mb) as worker:
            return solve(source, worker, budget, graph=graph, seed=seed)
    opened = open_source(source)
    if isinstance(opened, Level) and not opened.flags:
        import_module("botbench.adapters.tours")  # Loading SciPy is no part of `prepare_seconds`.
    began = time.perf_counter()
    problem = as_problem(opened, graph, source)
    prepare_seconds = time.perf_counter() - began
    result = solver.solve(problem, budget, seed)
    return replace(
        result, file=str(source) if is_path(source) else None, prepare_seconds=prepare_seconds
    )
