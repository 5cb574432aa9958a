"""The pytest plug-in. pytest loads it in every project beside botbench, so it imports little."""

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable

    from botbench.planning.result import Result

_TRIES = 3
"""For a round that other processes disturb."""


@pytest.fixture
def time_solver(request: pytest.FixtureRequest) -> "Callable[..., Result]":
    """Time a solver with pytest-benchmark, and fail unless it has a valid plan within the budget.

    `time_solver(solver, problem)` takes what `botbench.solve` takes, and
    `time_solver(solver, family="water", size=8)` generates a problem. The figure is the time to the
    first valid plan, or with `proof=True` to a proof. Other keywords: budget, seed, graph, rounds.
    """
    if not request.config.pluginmanager.hasplugin("benchmark"):
        pytest.fail("time_solver needs pytest-benchmark: pip install pytest-benchmark", False)
    benchmark = request.getfixturevalue("benchmark")

    def run(
        solver: Any,
        problem: Any = None,
        *,
        family: Any = "water",
        size: int = 1,
        budget: float = 2.0,
        seed: int = 0,
        graph: str = "contracted",
        rounds: int = 3,
        proof: bool = False,
    ) -> "Result":
        __tracebackhide__ = True
        from botbench.adapters.sources import load_problem

        if problem is None:
            problem = _family_problem(family, size, seed, graph)
        arguments = solver, load_problem(problem, graph), budget, seed
        results: list[Result] = []
        benchmark.pedantic(lambda: results.append(_fresh_run(*arguments)), rounds=rounds)
        times = [_time_to_goal(result, proof) for result in results]
        result = results[times.index(None) if None in times else -1]
        benchmark.extra_info.update(status=result.status, cost=result.cost, budget=budget)
        if benchmark.stats:  # In place of its own times, which include starting the solver.
            benchmark.stats.stats.data[:] = [seconds or budget for seconds in times]
        if None in times:
            goal = "proof" if proof else "plan"
            summary = f"{result.solver} has no {goal} within {budget:g} s: {result.status}"
            pytest.fail(f"{summary}\n{result.message}\n{result.output}".strip(), pytrace=False)
        return result

    return run


def _family_problem(family: Any, size: int, seed: int, graph: str) -> Any:
    from botbench.experiments.running.sources import open_sources

    source = open_sources([family], [size], range(1), graph, [{}], print)[0]
    return (source.spec(size, seed) if source.spec else source.listed[0]).make().content.problem


def _fresh_run(solver: Any, problem: Any, budget: float, seed: int) -> "Result":
    """A new process each time, so that the solver remembers nothing."""
    from botbench.planning.budget import SolverWorker

    for _ in range(_TRIES):
        with SolverWorker(solver) as worker:
            result = worker.solve(problem, budget, seed)
        if not result.disturbed:
            break
    return result


def _time_to_goal(result: "Result", proof: bool) -> float | None:
    if proof:
        return result.seconds if result.status.is_proof else None
    return result.first_plan_seconds
