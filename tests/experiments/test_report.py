import csv
import re
import shlex
import shutil

import pytest

from botbench import compare, report
from botbench.planning.plugins import Plugin
from tests.browser import rendered
from tests.experiments.support import copy_plugins

NAMES = ["<script>alert(1)</script>", "=1+1", "_$\\frac$ 迷路"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    my = copy_plugins(folder)
    classes = ["InOrder", "Shouts", "Shuffles"]
    solvers = [Plugin(name, target, file=my) for name, target in zip(NAMES, classes, strict=True)]
    compare("maze", solvers, sizes=[6, 8], seeds=2, budget=60, out=folder / "out é")
    return folder / "out é"


def test_the_page_is_offline_and_has_every_part(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert page.count("<img alt") == 4
    for part in ("Deepest size", "Coverage", "Cactus", "gap to the optimum", "Paired differences"):
        assert part in page
    assert "RuntimeError: &lt;img src=x&gt;" in page
    assert "botbench compare maze --solver" in page
    assert "<script" not in page


def test_names_stay_text_in_the_csv(out):
    with (out / "compare.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["solver"] for row in rows} == {NAMES[0], "'=1+1", NAMES[2]}
    assert len(rows) == 10
    assert all(float(row["cost"]) > 0 for row in rows if row["status"] == "feasible")


def test_the_report_is_rebuilt_from_the_store_alone(out, cli, tmp_path):
    shutil.copy(out / "results.sqlite", tmp_path)
    assert "report.html" in cli("report", ".").stdout
    assert (tmp_path / "report.html").read_bytes() == (out / "report.html").read_bytes()
    assert (
        sorted(path.suffix for path in (tmp_path / "charts").iterdir())
        == [".pdf"] * 4 + [".png"] * 4
    )


def test_charts_are_not_drawn_twice(out):
    before = {path: path.stat().st_mtime_ns for path in (out / "charts").glob("*.png")}
    assert {path: path.stat().st_mtime_ns for path in report(out).charts} == before


def test_the_printed_command_repeats_the_experiment(quick_cli, tmp_path):
    solver = (
        f"{copy_plugins(tmp_path)}:Missing[log=nowhere]",
        f"{tmp_path}/my.py:InOrder[largest=0]",
    )
    options = {"sizes": [6], "seeds": 1, "first_seed": 7, "settings": {"OneWay": 0.5}}
    page = compare("maze", solver, budget=60, out=tmp_path / "results", **options).report
    command = re.search("<pre>botbench (.*)</pre>", page.read_text(encoding="utf-8"))[1]
    assert (
        "1 of 2 runs were already" in quick_cli(*shlex.split(command.replace("&#39;", "'"))).stderr
    )
    assert page.read_text(encoding="utf-8").count("<section") == 1


def test_a_browser_shows_names_as_text(out):
    dom = rendered(out / "report.html")
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>" in dom
    assert "<script" not in dom
