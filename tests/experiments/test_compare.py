import json
import os
import shlex
import subprocess
import sys

import numpy as np
import psutil
import pytest

from botbench import Answer, InputError, TourProblem, compare, load_problem
from botbench.experiments.progress import Progress
from botbench.experiments.running import fingerprints, machine, sources
from botbench.experiments.running.solver_runs import SolverRuns
from botbench.families.generated import OVERVIEW_LADDERS, GeneratedFamily
from botbench.families.protocol import ListedInstance
from botbench.planning.registry import resolve
from tests.experiments.support import (
    busy_core,
    copy_plugins,
    lines,
    marked_processes,
    start,
    stored_runs,
)


@pytest.fixture
def my(tmp_path):
    return copy_plugins(tmp_path)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def tours(tmp_path, no_charts, monkeypatch):
    """Compare on small mazes in one folder. The referee takes a second to start."""

    def run(*solvers, referee=False, **options):
        usual = {"sizes": [6], "seeds": 2, "budget": 30, "out": tmp_path / "out"}
        with monkeypatch.context() as patch:
            if not referee:
                patch.setattr(SolverRuns, "_settled", lambda _, runs: places(runs))
            return compare("maze", solvers, **usual | options)

    def places(runs):
        return {(each.instance, each.seed) for each in runs}

    return run


def test_a_climb_ends_at_the_first_size_with_no_seed_solved(tours, my):
    solvers = f"{my}:InOrder[largest=7]", f"{my}:Unlucky", f"{my}:InOrder[claim=unsolvable]"

    def sizes_run(**options):
        runs = tours(*solvers, sizes=[10, 6, 8], seeds=2, out=None, **options).runs
        return [sorted({run.size for run in runs if run.solver == name}) for name in solvers]

    assert sizes_run() == [[6, 8], [6, 8, 10], [6, 8, 10]]
    assert sizes_run(all_sizes=True) == [[6, 8, 10]] * 3


class Counts(Progress):
    """Which runs were new. A disturbed one is never reused, so it counts only once."""

    def __init__(self):
        self.new, self.disturbed = [], set()

    def result(self, run, reused):
        if not reused and (run.solver, run.place) not in self.disturbed:
            self.new.append(run)
        if run.disturbed:
            self.disturbed.add((run.solver, run.place))


def test_only_what_is_missing_is_run_unless_all_is_asked_for(tours, monkeypatch):
    made, level, counts = [], GeneratedFamily.level, Counts()
    monkeypatch.setattr(GeneratedFamily, "level", lambda *a: made.append(a) or level(*a))
    first = tours("held-karp", progress=counts)
    again = tours("held-karp", progress=counts)
    assert [run.plan for run in again.runs] == [run.plan for run in first.runs]
    assert (len(counts.new), len(made)) == (2, 2)
    tours("held-karp", seeds=3, progress=counts)
    assert len(counts.new) == 3
    tours("held-karp", rerun=True, progress=counts)
    assert len(counts.new) == 5


def test_a_plug_in_runs_again_unless_reuse_is_asked_for(tours, my, log, tmp_path):
    solver = f"{my}:InOrder[log={log}]"
    tours(solver, seeds=3)
    tours(solver, seeds=2)
    assert (len(lines(log)), stored_runs(tmp_path / "out")) == (5, 2)
    tours(solver, seeds=3, reuse=True)
    assert (len(lines(log)), stored_runs(tmp_path / "out")) == (6, 3)


@pytest.mark.parametrize("change", [{"budget": 31}, {"settings": {"Connectivity": 1}}, {}])
def test_other_conditions_or_an_edit_defeat_reuse(tours, my, log, change):
    tours(f"{my}:InOrder[log={log}]", seeds=1)
    if not change:
        my.write_text(my.read_text() + "# edited")
    tours(f"{my}:InOrder[log={log}]", seeds=1, reuse=True, **change)
    assert len(lines(log)) == 2


def test_an_edit_to_a_built_in_solver_changes_only_the_fingerprints_that_rest_on_it(monkeypatch):
    def prints():
        names = "labels", "auto", "greedy", "pyperplan", "held-karp", "beam"
        return {name: fingerprints.Snapshot.take(resolve(name)).fingerprint for name in names}

    def changed_by(part):
        monkeypatch.setattr(
            fingerprints, "_content", lambda f: content(f) + b"#" * (part in f.as_posix())
        )
        return {name for name, after in prints().items() if after != before[name]}

    before, content = prints(), fingerprints._content
    assert changed_by("solvers/labels/") == {"labels", "auto"}
    assert changed_by("backends/pyperplan") == {"pyperplan"}
    assert changed_by(".pddl") >= {"pyperplan"}
    assert changed_by("core/check") == set(before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_starved_run_is_tried_again_and_is_no_failure(tours, my, log, monkeypatch):
    notes, progress = [], Progress()
    progress.note = notes.append
    solver, options = f"{my}:Works[log={log}]", {"seeds": 1, "budget": 0.5, "reuse": True}
    with busy_core(processes=3) as core:
        monkeypatch.setattr(machine, "usable_cores", lambda: [core])
        [run] = tours(solver, progress=progress, **options).runs
        assert (run.status, run.disturbed, run.failed) == ("disturbed", True, False)
        assert len(lines(log)) == 3
        assert "too busy" in notes[-1]
    tours(solver, **options)
    assert len(lines(log)) > 3


def test_each_failed_run_has_a_command_that_repeats_it(tours, my, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solvers = "my.py:Shouts", "my.py:Segfaults", "my.py:InOrder[largest=2]"
    runs = {run.solver: run for run in tours(*solvers, seeds=1, first_seed=5, out="out").runs}
    assert "Traceback" in runs["my.py:Shouts"].output
    assert "SIGSEGV" in runs["my.py:Segfaults"].message
    assert len(load_problem(runs["my.py:Shouts"].input).distances) == 6
    (tmp_path / "elsewhere").mkdir()
    for run in runs.values():
        again = start(tmp_path / "elsewhere", *shlex.split(run.command)[1:], "--json")
        row = json.loads(again.communicate()[0])
        assert (row["status"], row["message"]) == (run.status, run.message)


def test_the_bare_command_shows_an_easy_and_a_hard_family_within_100_columns(
    quick_cli, monkeypatch
):
    monkeypatch.setattr("botbench.experiments.compare.OVERVIEW_SOLVERS", ["greedy"])
    for family, ladder in list(OVERVIEW_LADDERS.items()):
        monkeypatch.setitem(OVERVIEW_LADDERS, family, ladder[:1])
    printed = quick_cli("compare").stdout.splitlines()
    titles = [line for line in printed if line.startswith("Ranking")]
    assert titles == [f"Ranking: {name}, 3 instances, 2 s each" for name in ("water", "moat")]
    assert max(map(len, printed)) <= 100


def test_a_sweep_makes_an_experiment_for_each_value():
    total = compare("flood", "labels", sizes=[5], seeds=1, sweep={"Slack": [0, 0.5]}, budget=60)
    assert [part.experiment.conditions["settings"] for part in total.parts] == [
        {"Slack": "0"},
        {"Slack": "0.5"},
    ]
    assert [run.size for run in total.runs] == [5, 5]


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
    assert [run.status for run in tours(*solvers, reuse=True).runs] == ["feasible"] * 4
    assert len(lines(log)) == 3


def test_a_lone_solver_is_held_against_the_referee(tours, my, tmp_path):
    liars = f"{my}:InOrder[claim=optimal]", f"{my}:InOrder[claim=unsolvable]"
    comparison = tours(*liars, f"{my}:InOrder", sizes=[9], seeds=1, referee=True)
    assert [each.witness for each in comparison.contradictions] == ["the referee"] * 2
    assert all(standing.quality < 1 for standing in comparison.standings)
    assert len(lines(tmp_path / "out/compare.csv")) == 1 + 3
    assert "but the referee has a valid plan" in comparison.report.read_text(encoding="utf-8")


def test_a_file_that_dies_on_import_fails_alone(tours, my, tmp_path):
    (tmp_path / "dies.py").write_text("import os\nos._exit(3)\n")
    runs = tours(f"{tmp_path}/dies.py:Any", f"{my}:InOrder", seeds=1).runs
    assert [run.status for run in runs] == ["feasible", "crashed"]


def test_hanging_solvers_time_out_and_leave_nothing(tours, my):
    before = psutil.Process().children()
    runs = tours(f"{my}:Hangs", f"{my}:Spins", seeds=1, budget=0.2, jobs=2).runs
    assert [run.status for run in runs] == [
        "timeout",
        "disturbed" if runs[1].disturbed else "timeout",
    ]
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.long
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
    fields = """solver family size seed status cost bound detours seconds prepare_seconds stats
        message instance cpu_seconds peak_mb first_plan_seconds disturbed"""
    assert set(rows[0]) >= set(fields.split())
    for text in errors, (tmp_path / "results/report.html").read_text(encoding="utf-8"):
        assert "my.py:InOrder[claim=optimal] claims that" in text
        assert "my.py:InOrder[claim=unsolvable] claims that there is no plan" in text
    assert not marked_processes(tmp_path)


def test_the_table_names_what_is_missing_and_where_the_files_are(quick_cli, my, tmp_path):
    missing = "my.py:Missing[log=nowhere]"
    done = quick_cli(
        "compare", "--sizes=1,2", "--budget=60", "--solver=labels", f"--solver={missing}"
    )
    row = next(line.split() for line in done.stdout.splitlines() if "labels" in line)
    assert row[:4] == ["1", "labels", "specialised", "6.00"]
    assert f"{missing}: unavailable: pip install what-it-needs" in done.stdout
    for line in done.stdout.splitlines()[-2:]:
        assert (tmp_path / line.split()[1]).is_file()
    assert "size 2" in done.stderr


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
        ({"family": "gone.tsp"}, "gone.tsp: No such file"),
        ({"family": "flood[Slack=0.1]"}, "given with --set"),
        ({"family": []}, "name at least one"),
        ({"reuse": True, "rerun": True}, "not both"),
        ({"family": "flood", "sweep": {"Slak": [0, 1]}}, "did you mean Slack"),
        ({"family": "flood", "sweep": {"Slack": [0, -1]}}, "Slack"),
        ({"sweep": {"Slack": [0]}, "sizes": None}, "fixed size"),
        ({"sweep": {"Slack": [0]}, "settings": {"slack": 1}}, "both set and swept"),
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


def test_a_suite_is_run_whole_and_a_better_plan_is_announced(monkeypatch):
    def listed(family, size):
        line = TourProblem([[abs(a - b) for a in range(size)] for b in range(size)])
        known = Answer("feasible", [0, 2, 1, *range(3, size)])
        name = f"{family}-{size}"
        return ListedInstance(
            name=name, family=family, size=size, seed=7, load=lambda: line, known=known
        )

    suite = [listed("maze", 30), listed("maze", 31), listed("maze-directed", 4)]
    monkeypatch.setattr(sources, "SUITES", ["lines"])
    monkeypatch.setattr(sources, "suite_instances", lambda name: suite)
    total = compare("lines", "held-karp", budget=60)
    assert [part.family for part in total.parts] == ["maze", "maze-directed"]
    assert [run.solved for run in total.runs] == [False, False, True]
    [record] = total.records
    assert "maze-directed-4" in record
