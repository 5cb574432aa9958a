"""Solve a level, a problem or a file within the budget."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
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
    is_worker = isinstance(solver, SolverWorker)
    with nullcontext(solver) if is_worker else borrowed_worker(solver, memory_mb) as worker:
        return next(solve_with_each(source, [worker], budget, graph, seed))


def solve_with_each(
    source: Any, workers: Iterable[SolverWorker], budget: float, graph: str, seed: int
) -> Iterator[Result]:
    """The source is read once, since it may be a pipe."""
    opened = open_source(source)
    if isinstance(opened, Level) and not opened.flags:
        import_module("botbench.adapters.tours")  # Loading SciPy is no part of `prepare_seconds`.
    began = time.perf_counter()
    problem = as_problem(opened, graph, source)
    prepare_seconds = time.perf_counter() - began
    file = str(source) if is_path(source) else None
    for worker in workers:
        yield replace(
            worker.solve(problem, budget, seed), file=file, prepare_seconds=prepare_seconds
        )
