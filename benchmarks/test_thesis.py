"""The thesis's water experiment, and the four-detour case that its planner could not solve."""

import os
from pathlib import Path

import pytest

from botbench import SolverWorker, load_problem
from botbench.core.rules import THINKING_SECONDS
from botbench.generators.catalog import make_level

DAMAGE_FOR_DETOURS = {1: 7, 4: 11}
SOLVERS = [
    "labels", "pyperplan", "up:enhsp", "up:fast-downward",
    "enhsp", "enhsp-opt", "fast-downward", "fast-downward-opt", "symk", "cp-sat",
    "greedy", "didppy", "lama-first", "lmcut",
]  # fmt: skip


def thesis_configs():
    """The thesis's own files if they are at hand, else our copy of their values."""
    if "BOTBENCH_DATA" in os.environ:
        folder = Path(os.environ["BOTBENCH_DATA"], "thesis-ini")
        return [folder / "UT2004MapsGenerator.ini", folder / "WaterGenerator.ini"]
    folder = Path(__file__).parent.parent / "examples/thesis"
    return [folder / "common.ini", folder / "water.ini"]


@pytest.fixture(scope="module")
def cases():
    """For each number of detours, the problem and its optimum."""
    found = {}
    with SolverWorker("labels") as worker:
        for detours, damage in DAMAGE_FOR_DETOURS.items():
            settings = {"DamagePerSec": damage} if detours > 1 else {}
            problem = load_problem(make_level("water", settings, configs=thesis_configs()))
            best = worker.solve(problem, budget=60)
            assert (best.status, best.detours) == ("optimal", detours)
            found[detours] = problem, best.cost
    return found


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("detours", DAMAGE_FOR_DETOURS)
def test_thesis_level(benchmark, figure, cases, detours, solver):
    problem, optimum = cases[detours]
    benchmark.group = f"thesis level, detours: {detours}"
    with SolverWorker(solver) as worker:
        if worker.info.unavailable:
            pytest.skip(worker.info.unavailable)
        worker.warm_up("detour")
        result = benchmark.pedantic(worker.solve, (problem,), rounds=5)
    assert result.solved or result.status == "timeout", result.message
    assert result.status != "optimal" or result.cost == optimum
    outcome = f"cost {result.cost / optimum:.2f} of the optimum" if result.solved else "timeout"
    seconds = benchmark.stats["median"] if result.solved else float("inf")
    name = f"thesis level, detours: {detours}, {solver} ({outcome})"
    figure(name, seconds, "s", at_most=THINKING_SECONDS)
