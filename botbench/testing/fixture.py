"""The pytest plug-in. pytest loads it in every project beside botbench, so it imports little."""

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable

    from botbench.planning.result import Result


@pytest.fixture
def time_solver(request: pytest.FixtureRequest) -> "Callable[..., Result]":
    """Time a solver with pytest-benchmark, and fail unless it has a valid plan within the budget.

    `time_solver(solver, problem)` takes what `botbench.solve` takes, and
    `time_solver(solver, family="water", size=8)` generates a level. Other keywords: budget,
    seed, graph and rounds.
    """
    if not request.config.pluginmanager.hasplugin("benchmark"):
        pytest.fail("time_solver needs pytest-benchmark: pip install pytest-benchmark", False)
    benchmark = request.getfixturevalue("benchmark")

    def run(
        solver: Any,
        problem: Any = None,
        *,
        family: str = "water",
        size: int = 1,
        budget: float = 2.0,
        seed: int = 0,
        graph: str = "contracted",
        rounds: int = 3,
    ) -> "Result":
        __tracebackhide__ = True
        from botbench.adapters.sources import load_problem
        from botbench.families.generated import family_level
        from botbench.planning.budget import SolverWorker

        problem = load_problem(
            family_level(family, size, seed) if problem is None else problem, graph
        )
        with SolverWorker(solver) as worker:
            results = []
            benchmark.pedantic(
                lambda: results.append(worker.solve(problem, budget, seed)),
                setup=lambda: worker.warm_up(problem.kind),
                rounds=rounds,
            )
        result = next((result for result in results if not result.solved), results[-1])
        benchmark.extra_info.update(status=result.status, cost=result.cost, budget=budget)
        if not result.solved:
            summary = f"{result.solver} has no plan within {budget:g} s: {result.status}"
            pytest.fail(f"{summary}\n{result.message}\n{result.output}".strip(), pytrace=False)
        return result

    return run
