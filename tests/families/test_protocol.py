import csv
import shutil
from pathlib import Path

import pytest

from botbench import InputError, TourProblem, compare, report
from botbench.planning import plugins

LINE = """
from botbench import TourProblem
STEP = 1
class Line:
    kind, size_name, sizes = "tour", "cities", (4, 6)
    def problem(self, size, seed):
        print("making one")
        return TourProblem([[STEP * abs(a - b) for a in range(size)] for b in range(size)])
"""


class Pair:
    kind, size_name, sizes = "tour", "steps", (3,)

    def problem(self, size, seed):
        return TourProblem([[0, size], [size, 0]])


def costs(family, **options):
    return [run.cost for run in compare(family, "held-karp", seeds=1, budget=60, **options).runs]


def reported_costs(folder):
    lines = report(folder).tables[0].with_name("compare.csv").read_text("utf-8-sig").splitlines()
    return sorted(float(row["cost"]) for row in csv.DictReader(lines))


def test_a_class_an_instance_and_an_entry_point(monkeypatch):
    monkeypatch.setitem(plugins.installed("botbench.families"), "pair", f"{__name__}:Pair")
    assert costs(Pair) == costs(Pair()) == costs("pair") == [6]


def test_an_edited_family_gets_new_results_and_is_reported_once_gone(tmp_path, capsys):
    file, out = tmp_path / "line.py", tmp_path / "out"
    file.write_text(LINE)
    assert costs(f"{file}:Line", out=out) == [6, 10]
    file.write_text(LINE.replace("STEP = 1", "STEP = 2"))
    assert costs(f"{file}:Line", out=out, sizes=[4, 5]) == [12, 16]
    file.unlink()
    assert reported_costs(out) == [12, 16]
    assert capsys.readouterr().out == ""


def test_families_and_solvers_each_get_their_own_helper_module(tmp_path, monkeypatch):
    solver = """
import util
from botbench import Answer
class Tells:
    kinds = {"tour"}
    def solve(self, problem, deadline, seed):
        return Answer("feasible", list(range(len(problem.distances))), message=str(util.STEP))
"""
    for step in 1, 2, 3:
        (tmp_path / f"{step}").mkdir()
        (tmp_path / f"{step}/util.py").write_text(f"STEP = {step}")
        late_import = LINE.replace('print("making one")', "from util import STEP")
        (tmp_path / f"{step}/my.py").write_text(late_import + solver)
    monkeypatch.syspath_prepend(tmp_path / "3")
    families, solvers = ([f"{tmp_path}/{n}/my.py:{c}" for n in (1, 2)] for c in ("Line", "Tells"))
    parts = compare(families, solvers, sizes=[4], seeds=1, budget=60).parts
    assert [sorted((run.cost, run.message) for run in part.runs) for part in parts] == [
        [(6, "1"), (6, "2")],
        [(12, "1"), (12, "2")],
    ]


def test_the_example(tmp_path):
    file = shutil.copy(Path(__file__).parents[2] / "examples/my_family.py", tmp_path)
    runs = compare(f"{file}:Ring[damage=24]", "labels", seeds=1, budget=60).runs
    assert [run.status for run in runs] == ["optimal"] * 5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def problem", "def task", "needs `problem`"),
        ('"tour"', '"tuor"', "`kind` must be one of"),
        ('"tour"', '"detour"', "must return a DetourProblem"),
        ("(4, 6)", "4", "sizes must be"),
        ("STEP = 1", "STEP = None", r"size 4, seed 0: TypeError.*line\.py, line 8"),
        ("STEP = 1", "STEP = 1 / 0", r"ZeroDivisionError.*line\.py, line 3"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(tmp_path, old, new, cause):
    (tmp_path / "line.py").write_text(LINE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        costs(f"{tmp_path}/line.py:Line", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
