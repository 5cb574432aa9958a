import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import numpy as np
import psutil
import pytest

from botbench import Answer, InputError, SolverWorker, TourProblem
from botbench.planning import budget
from tests.core.problems import corridor
from tests.planning.unruly import TRICKS, Unruly

PROBLEM = TourProblem(np.ones((4, 4)))
MARK = uuid.uuid4().hex
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")


@pytest.fixture(scope="module")
def worker():
    with SolverWorker(Unruly(MARK), memory_mb=400) as worker:
        yield worker


def play(worker, trick, seconds=30):
    return worker.solve(PROBLEM, seconds, TRICKS.index(trick))


def daemons():
    return [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [""])[-1] == MARK]


def eventually(condition):
    end = time.monotonic() + 30
    while not (holds := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return holds


@pytest.mark.parametrize(
    ("trick", "seconds", "status", "message"),
    [
        ("hang", 0.2, "timeout", "budget"),
        ("spin", 0.2, "timeout", "budget"),
        ("late", 0.5, "timeout", "budget"),
        ("segfault", 30, "crashed", "SIGSEGV"),
        ("exit", 30, "crashed", "status 3"),
        ("raise", 30, "crashed", "KeyError: 'oops'"),
        ("eat", 30, "out_of_memory", "400 MB"),
        ("nonsense", 30, "invalid", "must return an Answer"),
    ],
)
def test_a_fault_gets_its_status_and_the_next_run_works(worker, trick, seconds, status, message):
    result = play(worker, trick, seconds)
    assert (result.status, result.plan) == (status, None)
    assert message in result.message
    assert play(worker, "none").cost == 4


@pytest.mark.parametrize(("trick", "seconds"), [("offer_and_spin", 1), ("offer_and_eat", 30)])
def test_an_offer_survives_the_kill(worker, trick, seconds):
    result = play(worker, trick, seconds)
    assert (result.status, result.cost, result.bound) == ("feasible", 4, 2)


def test_only_the_end_of_a_flood_is_kept(worker):
    result = play(worker, "flood")
    assert result.status == "feasible"
    assert "noise" in result.output
    assert len(result.output) <= 4000


def test_another_kind_is_unsupported(worker):
    assert worker.solve(corridor()).status == "unsupported"


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_senseless_budget_is_bad_input(worker, seconds):
    with pytest.raises(InputError, match="budget"):
        worker.solve(PROBLEM, seconds)


@linux_only
def test_a_detached_child_ends_with_its_run(worker):
    assert play(worker, "detach").status == "feasible"
    assert not daemons()


def test_each_worker_has_a_folder_that_goes_with_it(worker):
    with SolverWorker(Unruly) as other:
        folder = play(other, "none").stats["folder"]
        assert folder != play(worker, "none").stats["folder"]
        assert Path(folder).is_dir()
    assert not Path(folder).exists()


def test_the_real_problem_decides_when_the_trial_hangs(monkeypatch):
    class OnlyFour:
        kinds = frozenset({"tour"})

        def solve(self, problem, deadline, seed):
            time.sleep(0 if len(problem.distances) == 4 else 120)
            return Answer("feasible", np.arange(4))

    monkeypatch.setattr(budget, "TRIAL_SECONDS", 0.2)
    with SolverWorker(OnlyFour) as worker:
        assert worker.solve(PROBLEM, 30).plan == [0, 1, 2, 3]


def test_a_hanging_warm_up_is_waited_for_once(monkeypatch):
    class Stuck(Unruly):
        def warm_up(self, kind):
            time.sleep(120)

    with SolverWorker(Stuck) as worker:
        assert worker.info.kinds
        monkeypatch.setattr(budget, "LOAD_SECONDS", 0.1)
        first = worker.solve(PROBLEM)
        monkeypatch.setattr(budget, "Worker", None)
        assert worker.solve(PROBLEM) == first
    assert (first.status, first.message) == ("timeout", "still warming up after 0.1 s")


@linux_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_owner(tmp_path, ending):
    (tmp_path / "p.json").write_text('{"format": 1, "kind": "tour", "distances": [[0]]}')
    solver = f'{Path(__file__).with_name("unruly.py")}:Unruly[mark="{MARK}"]'
    options = [
        "--solver",
        solver,
        "--budget",
        "100",
        "--seed",
        f"{TRICKS.index('detach_and_spin')}",
    ]
    owner = subprocess.Popen(
        [sys.executable, "-m", "botbench", "solve", tmp_path / "p.json", *options],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    family = set()

    def daemon_has_joined():
        family.update(psutil.Process(owner.pid).children(recursive=True))
        return family & set(daemons())

    assert eventually(daemon_has_joined)
    owner.send_signal(getattr(signal, ending))
    assert b"Traceback" not in owner.communicate()[1]
    assert len(family) >= 3
    assert eventually(lambda: not any(map(is_running, family)) and not daemons())


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
