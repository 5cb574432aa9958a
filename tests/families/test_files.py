import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from botbench import InputError, Progress, compare, validate

STORED = Path(__file__).parents[1] / "stored/format-1"
SQUARE = """TYPE: TSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
4 0 40
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine/tours").mkdir(parents=True)
    shutil.copy(STORED / "detour.json", "mine")
    shutil.copy(STORED / "maze.json", "mine/tours")
    Path("mine/tours/square.tsp").write_text(SQUARE)
    Path("mine/README.md").write_text("Three problems.")
    return Path("mine")


def test_every_solver_meets_every_file_of_a_folder_and_its_plans_are_kept(folder):
    notes, progress = [], Progress()
    progress.note = notes.append
    comparison = compare(folder, ["auto", "held-karp"], budget=60, out="out", progress=progress)
    assert {(run.solver, run.instance): run.cost for run in comparison.runs} == {
        ("auto", "mine/detour.json"): 7624,
        ("auto", "mine/tours/maze.json"): 10688,
        ("auto", "mine/tours/square.tsp"): 140,
        ("held-karp", "mine/detour.json"): None,
        ("held-karp", "mine/tours/maze.json"): 10688,
        ("held-karp", "mine/tours/square.tsp"): 140,
    }
    assert "mine/README.md" in notes[0]
    with closing(sqlite3.connect("out/results.sqlite")) as store:
        rows = store.execute("SELECT instance, plan FROM current_runs WHERE name = 'auto'")
        costs = [validate(file, json.loads(plan)).cost for file, plan in rows]
    assert sorted(costs) == [140, 7624, 10688]


def test_loose_files_are_one_experiment_beside_a_family(folder):
    sources = ["mine/tours/square.tsp", "maze", "mine/tours/maze.json"]
    parts = compare(sources, "held-karp", sizes=[5], seeds=2, budget=60).parts
    assert [(part.family, len(part.runs)) for part in parts] == [("maze", 2), ("files", 4)]


def test_every_unreadable_file_is_named_before_any_run(folder):
    Path("mine/cut.json").write_text('{"format": 1, "kind"')
    Path("mine/tours/short.tsp").write_text(SQUARE[:-7])
    with pytest.raises(InputError, match=r"cut\.json.*short\.tsp"):
        compare(["water", folder], "auto", out="out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": [4]}, "leave --sizes out"),
        ({"settings": {"Slack": 1}}, "only built-in families"),
        ({"family": "empty"}, "empty: no problem"),
    ],
)
def test_what_would_be_ignored_is_refused(folder, options, cause):
    Path("empty").mkdir()
    with pytest.raises(InputError, match=cause):
        compare(**{"family": folder, "solvers": "auto"} | options)
