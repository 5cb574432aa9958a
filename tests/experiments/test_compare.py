import json
import os
import subprocess
import sys

import numpy as np
import psutil
import pytest

from botbench import InputError, compare
from botbench.experiments.progress import Progress
from botbench.families.generated import GeneratedFamily
from tests.experiments.support import copy_plugins, lines, marked_processes, start, stored_runs


@pytest.fixture
def my(tmp_path):
    return copy_plugins(tmp_path)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def tours(tmp_path, no_charts):
    """Compare on small mazes in one folder."""

    def run(*solvers, **options):
        usual = {"sizes": [6], "seeds": 2, "budget": 30, "out": tmp_path / "out"}
        return compare("maze", solvers, **usual | options)

    return run


def test_a_solver_is_dropped_once_it_fails(tours, my):
    comparison = tours(f"{my}:InOrder[largest=7]", f"{my}:InOrder", sizes=[10, 6, 8], jobs=2)
    unlimited, limited = comparison.standings
    assert (unlimited.deepest, unlimited.failure) == (10, None)
    assert (limited.deepest, limited.failure.status) == (6, "gave_up")
    assert [run.size for run in limited.runs] == [6, 6, 8, 8]


def test_only_what_is_missing_is_run(tours, my, log, tmp_path, monkeypatch):
    made, level = [], GeneratedFamily.level
    monkeypatch.setattr(GeneratedFamily, "level", lambda *a: made.append(a) or level(*a))
    solver, other = f"{my}:InOrder[log={log}]", f"{my}:InOrder[log={log},largest=99]"
    first = tours(solver, other)
    assert (len(lines(log)), len(made)) == (4, 2)
    assert tours(solver, other) == first
    assert (len(lines(log)), len(made)) == (4, 2)
    tours(solver, other, f"{my}:Floods[log={log}]")
    assert len(lines(log)) == 6
    tours(solver, seeds=3)
    assert len(lines(log)) == stored_runs(tmp_path / "out") == 7


@pytest.mark.parametrize(
    "change", [{"budget": 31}, {"memory_mb": 1000}, {"settings": {"Connectivity": 1}}]
)
def test_other_conditions_are_run_again(tours, my, log, change):
    tours(f"{my}:InOrder[log={log}]", seeds=1)
    tours(f"{my}:InOrder[log={log}]", seeds=1, **change)
    assert len(lines(log)) == 2


def test_an_edit_to_a_plug_in_or_to_what_it_imports_runs_it_again(tours, my, log, tmp_path):
    (tmp_path / "top.py").write_text("from my import InOrder\n")
    for count, edited in enumerate(["unrelated.py", "top.py", "my.py"], 1):
        with (tmp_path / edited).open("a") as file:
            file.write("# edited\n")
        tours(f"{tmp_path}/top.py:InOrder[log={log}]", seeds=1)
        assert len(lines(log)) == count


def test_numpy_numbers_and_one_solver_given_by_its_path(tmp_path):
    recipe = tmp_path / "planner.toml"
    recipe.write_text('format = 1\ncommand = "no-such-planner {problem}"\nencoding = "strips"')
    runs = compare(
        "water", recipe, sizes=np.arange(1, 3), seeds=np.int64(1), first_seed=np.int64(4)
    ).runs
    assert [(run.size, run.seed, run.status) for run in runs] == [(1, 4, "unavailable")]


def test_an_edit_during_an_experiment_does_not_reach_it(tours, my):
    class Edits(Progress):
        def running(self, title):
            my.write_text("broken(")

    assert tours(f"{my}:InOrder", progress=Edits()).standings[0].deepest == 6


def test_crashed_and_unavailable_runs_are_retried(tours, my, log, tmp_path):
    solvers = f"{my}:CrashesOnce[log={log}]", f"{my}:Missing[log={tmp_path / 'installed'}]"
    statuses = sorted(run.status for run in tours(*solvers).runs)
    assert statuses == ["crashed", "feasible", "unavailable", "unavailable"]
    (tmp_path / "installed").touch()
    assert [run.status for run in tours(*solvers).runs] == ["feasible"] * 4
    assert len(lines(log)) == 3


def test_a_solver_is_held_against_those_stored_before(tours, my):
    tours("held-karp", sizes=[9], seeds=1)
    comparison = tours(f"{my}:InOrder[claim=optimal]", sizes=[9], seeds=1)
    assert [each.witness for each in comparison.contradictions] == ["held-karp"]
    assert [standing.contradicted for standing in comparison.standings] == [True]


def test_a_lone_solver_is_held_against_the_referee(tours, my, tmp_path):
    liars = f"{my}:InOrder[claim=optimal]", f"{my}:InOrder[claim=unsolvable]"
    comparison = tours(*liars, sizes=[9], seeds=1)
    assert [each.witness for each in comparison.contradictions] == ["the referee"] * 2
    assert [run.solver for run in comparison.runs] == list(liars)
    assert len(lines(tmp_path / "out/compare.csv")) == 1 + len(liars)
    assert "but the referee has a valid plan" in comparison.report.read_text(encoding="utf-8")


def test_a_file_that_dies_on_import_fails_alone(tours, my, tmp_path):
    (tmp_path / "dies.py").write_text("import os\nos._exit(3)\n")
    runs = tours(f"{tmp_path}/dies.py:Any", f"{my}:InOrder", seeds=1).runs
    assert [run.status for run in runs] == ["feasible", "crashed"]


def test_hanging_solvers_time_out_and_leave_nothing(tours, my):
    before = psutil.Process().children()
    runs = tours(f"{my}:Hangs", f"{my}:Spins", seeds=1, budget=0.2, jobs=2).runs
    assert [run.status for run in runs] == ["timeout", "timeout"]
    assert set(psutil.Process().children()) <= set(before)


def test_every_misbehaviour_gets_its_status_and_the_rest_goes_on(my, tmp_path):
    expected = {
        "my.py:Detaches": "feasible",
        "my.py:Segfaults": "crashed",
        "my.py:Hoards": "out_of_memory",
        "my.py:Floods": "feasible",
        "my.py:Cheats": "invalid",
        "my.py:InOrder[claim=optimal]": "optimal",
        "my.py:InOrder[claim=unsolvable]": "unsolvable",
        "held-karp": "optimal",
    }
    solvers = [word for name in expected for word in ("--solver", name)]
    options = "--sizes 9 --seeds 1 --budget 60 --memory 380 --json"
    command = start(tmp_path, "compare", "maze", *solvers, *options.split())
    output, errors = command.communicate()
    assert command.returncode == 0, errors
    rows = [json.loads(line) for line in output.splitlines()]
    assert {row["solver"]: row["status"] for row in rows} == expected
    fields = (
        "solver family size seed status cost bound detours seconds prepare_seconds stats message"
    )
    assert list(rows[0]) == fields.split()
    for text in errors, (tmp_path / "results/report.html").read_text(encoding="utf-8"):
        assert "my.py:InOrder[claim=optimal] claims that" in text
        assert "my.py:InOrder[claim=unsolvable] claims that there is no plan" in text
    assert not marked_processes(tmp_path)


def test_the_table_names_what_is_missing_and_where_the_files_are(quick_cli, my, tmp_path):
    missing = "my.py:Missing[log=nowhere]"
    done = quick_cli(
        "compare", "--sizes=1,2", "--budget=60", "--solver=labels", f"--solver={missing}"
    )
    [row, _] = [line.split() for line in done.stdout.splitlines() if "labels" in line]
    assert row == ["labels", "at", "least", "2", "optimal", "proved", "yes"]
    assert f"{missing}: unavailable: pip install what-it-needs" in done.stdout
    for line in done.stdout.splitlines()[-2:]:
        assert (tmp_path / line.split()[1]).is_file()
    assert "size 2" in done.stderr
    assert max(len(line) for line in done.stdout.splitlines()) <= 80


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux pins runs")
def test_a_script_needs_no_guard_prints_nothing_and_gets_one_core_a_run(tmp_path):
    script = """
import os, botbench

class Local:
    kinds = {"tour"}
    def solve(self, problem, deadline, seed):
        print("thinking")
        return botbench.Answer("gave_up", stats={"cores": list(os.sched_getaffinity(0))})

runs = botbench.compare("maze", [Local(), Local()], sizes=[6], seeds=1, jobs=2, budget=60).runs
assert [run.solver for run in runs] == ["Local", "Local 2"]
cores = [core for run in runs for core in run.stats["cores"]]
assert len(cores) == 2 and len(set(cores)) == min(2, len(os.sched_getaffinity(0))), cores
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"family": "mase"}, "did you mean maze"),
        ({"solvers": "lables"}, "did you mean labels"),
        ({"solvers": "labels[depth=3]"}, "depth"),
        ({"sizes": []}, "sizes must be"),
        ({"sizes": [1, -2]}, "sizes must be"),
        ({"sizes": [1, 10**9]}, "size 1000000000"),
        ({"seeds": 0}, "seeds must be"),
        ({"first_seed": -1}, "first seed"),
        ({"budget": float("nan")}, "budget"),
        ({"jobs": 0}, "jobs"),
        ({"memory_mb": 0}, "memory"),
        ({"graph": "ful"}, "did you mean full"),
        ({"family": "maze", "graph": "ful"}, "did you mean full"),
        ({"encoding": "strip"}, "did you mean strips"),
        ({"settings": {"DamagePerSek": 3}}, "did you mean DamagePerSec"),
        ({"scheduler": "pigeon://127.0.0.1:1"}, "not a scheduler's address"),
    ],
)
def test_bad_input_is_named_and_leaves_no_folder(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        compare(**{"solvers": "labels", "sizes": [1], "out": tmp_path / "out"} | options)
    assert not (tmp_path / "out").exists()
