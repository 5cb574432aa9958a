import psutil
import pytest

import botbench
from botbench.planning import worker_cache
from tests.planning.test_budget import PROBLEM, eventually
from tests.planning.unruly import Unruly


@pytest.fixture
def workers(monkeypatch):
    """Solve, and return the processes that are left."""
    monkeypatch.setattr(worker_cache, "IDLE_SECONDS", 600)
    worker_cache.close_spare()
    before = set(psutil.Process().children())

    def after(solver, **options):
        assert botbench.solve([[0]], solver, budget=60, **options).solved
        return set(psutil.Process().children()) - before

    yield after
    worker_cache.close_spare()


def test_calls_share_a_worker_only_for_one_built_in_solver_and_limit(workers):
    [first] = workers("python-tsp")
    assert workers("python-tsp") == {first}
    [second] = workers("python-tsp", memory_mb=2000)
    assert second != first
    assert not workers(Unruly)


def test_an_idle_worker_ends(workers, monkeypatch):
    [process] = workers("python-tsp")
    monkeypatch.setattr(worker_cache, "IDLE_SECONDS", 0.01)
    assert botbench.solve(PROBLEM, "python-tsp", budget=60).solved
    assert eventually(lambda: not process.is_running())
