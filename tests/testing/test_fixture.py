import json
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
FAILING = """
import time
from botbench import Answer

class Quits:
    kinds = {"tour"}
    def solve(self, problem, deadline, seed):
        return Answer("gave_up", message="too hard")

def test_quits(time_solver):
    time_solver(Quits, [[0, 1], [1, 0]], budget=60, rounds=1)

class Remembers:
    kinds, seen = {"tour"}, set()
    def solve(self, problem, deadline, seed):
        if len(problem.distances) == 2 and not self.seen:
            self.seen.add(1)
            time.sleep(0.2)
            deadline.offer([0, 1])
            time.sleep(0.8)
        return Answer("feasible", list(range(len(problem.distances))))

def test_remembers(time_solver):
    time_solver(Remembers, [[0, 1], [1, 0]], budget=60, rounds=2)

def test_proves_nothing(time_solver):
    time_solver(Remembers, [[0]], budget=60, rounds=1, proof=True)
"""


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_the_example_is_timed_and_a_solver_with_no_plan_fails(tmp_path, monkeypatch):
    # pytest-benchmark times nothing if it thinks that it runs in parallel.
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    for name in ("my_solver.py", "test_my_solver.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "test_quits.py").write_text(FAILING)
    output = python(tmp_path, "-m", "pytest", "--benchmark-json=times.json").stdout
    assert "2 failed, 3 passed" in output
    assert "Quits has no plan within 60 s: gave_up" in output
    assert "Remembers has no proof within 60 s: feasible" in output
    timed = json.loads((tmp_path / "times.json").read_text())["benchmarks"]
    assert (timed[0]["stats"]["rounds"], timed[0]["extra_info"]["status"]) == (3, "optimal")
    [stats] = [each["stats"] for each in timed if each["name"] == "test_remembers"]
    assert 0.2 <= stats["min"] <= stats["max"] < 1, "each round times its own first plan"


def test_the_plug_in_is_light(tmp_path):
    script = "import sys, botbench.testing.fixture; print('numpy' in sys.modules)"
    assert python(tmp_path, "-c", script).stdout.strip() == "False"
