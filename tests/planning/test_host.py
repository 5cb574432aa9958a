"""Ordinary Python that a solver may be written in."""

import pytest

from botbench import SolverWorker
from tests.planning.test_budget import PROBLEM

SOURCE = """
from __future__ import annotations
import dataclasses, json, multiprocessing, os, sys, threading, time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from botbench import Answer

def cities(count):
    return list(range(count))

@dataclasses.dataclass
class Mine:
    method: str = "spawn"
    kinds = {"tour"}

    def __post_init__(self):
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context(self.method))

    def solve(self, problem, deadline, seed):
        size = len(problem.distances)
        if seed == 1:
            return Answer("feasible", self.pool.submit(cities, size).result())
        if seed == 2:
            threading.Thread(target=time.sleep, args=(600,)).start()
            sys.exit("no licence")
        if seed == 3:
            json.loads("nonsense")
        if seed == 4:
            os.waitpid(os.fork() or sys.exit(), 0)
        return Answer("feasible", reversed(cities(size)), Fraction(1, 2) if seed else 10**400)
"""


@pytest.fixture(scope="module")
def solve(tmp_path_factory):
    file = tmp_path_factory.mktemp("host") / "my solver é.py"
    file.write_text(SOURCE)
    with SolverWorker(f"{file}:Mine") as worker:
        yield lambda seed: worker.solve(PROBLEM, 60, seed)


def test_a_spawned_pool_serves_run_after_run(solve):
    assert [solve(1).plan, solve(1).plan] == [[0, 1, 2, 3]] * 2


@pytest.mark.parametrize(("seed", "bound"), [(0, None), (5, 0.5)])
def test_an_iterator_is_a_plan_and_any_number_a_bound(solve, seed, bound):
    result = solve(seed)
    assert (result.plan, result.bound) == ([3, 2, 1, 0], bound)


@pytest.mark.skipif("sys.platform != 'linux'", reason="it forks")
def test_a_forked_child_may_exit(solve):
    assert solve(4).status == "feasible"


@pytest.mark.parametrize(("seed", "cause"), [(2, "SystemExit: no licence"), (3, "JSONDecodeError")])
def test_a_crash_is_placed_in_the_solvers_own_file(solve, seed, cause):
    result = solve(seed)
    assert result.status == "crashed"
    assert cause in result.message
    assert "my solver é.py, line" in result.message
