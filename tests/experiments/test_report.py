import csv
import html
import re
import shlex
import shutil
import subprocess

import pytest

from botbench import InputError, compare, report
from tests.browser import chromium, observed
from tests.experiments.reporting.stores import CONDITIONS, fill, made_up_run
from tests.experiments.support import copy_plugins

NAMES = ["<script>alert(1)</script>", "=1+1", "_$\\frac$ 迷路'"]
SIZES = [2**power for power in range(16)]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return report(fill(tmp_path_factory.mktemp("out é"), NAMES, SIZES, range(3))).page.parent


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def ranks(folder, *columns):
    return [tuple(row[name] for name in columns) for row in rows(folder / "scores.csv")]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_page_is_offline_and_links_every_table_and_chart(out):
    page = (out / "report.html").read_text("utf-8")
    links = [each for each in re.findall('(?:src|href)="(.*?)"', page) if each[:5] != "data:"]
    files = {path for path in contents(out) if path.suffix in (".csv", ".tex", ".pdf")}
    assert {out / link for link in links} == files
    charts = {path.stem.rpartition("-")[2] for path in files if path.suffix == ".pdf"}
    assert charts == {"ranking", "time", "cost", "cactus", "anytime", "scatter"}
    assert page.count(">LaTeX<") == page.count(">CSV<") == 7


def test_the_csv_files_have_every_run_and_every_rank(out):
    runs = rows(out / "compare.csv")
    assert len(runs) == 3 * 48
    assert {row["solver"] for row in runs} == {NAMES[0], "'=1+1", NAMES[2]}
    assert all(int(row["depth"]) == int(row["size"]) + 1 for row in runs)
    columns = "rank", "instances", "solved", "proved", "quality", "deepest", "scope"
    assert ranks(out, *columns)[0] == ("1", "48", "48", "48", "48.0", "32768", "general")
    assert set(ranks(out, "experiment")) == {(runs[0]["experiment"],)}


def test_every_failed_run_is_listed_with_its_time_and_command(out):
    page = (out / "report.html").read_text("utf-8")
    failed = [row for row in rows(out / "compare.csv") if row["status"] == "timeout"]
    assert page.count("2.01 s used") == page.count("<code>botbench compare") == len(failed) > 20


def test_charts_are_not_drawn_twice(out):
    before = {path: path.stat().st_mtime_ns for path in (out / "charts").glob("*.png")}
    assert {path: path.stat().st_mtime_ns for path in report(out).charts} == before


def test_on_a_phone_names_stay_in_view_and_any_pair_is_drawn(out):
    script = """
    const wide = find(".wide")[1], [box] = find("[data-scatter]");
    wide.scrollLeft = 9999;
    const name = wide.querySelector("tbody .name"), { left, right } = name.getBoundingClientRect();
    find("select")[0].selectedIndex = 1;
    box.open = true;
    await tick();
    return {
      name: name.textContent, scrolled: wide.scrollLeft > 0, inView: left >= 0 && right < 200,
      pageFits: page.document.documentElement.scrollWidth <= 375, scripts: find("script").length,
      points: find("svg:first-of-type title").length, option: find("code").at(0).textContent,
    };"""
    facts = observed(out / "report.html", script, width=375)
    assert shlex.split(facts.pop("option")) == ["--pair", *NAMES[1:]]
    assert facts == {
        **dict.fromkeys(["scrolled", "inView", "pageFits"], True),
        "name": NAMES[0],
        "scripts": 1,
        "points": int(ranks(out, "solved")[1][0]),
    }


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_tables_print_whole(out, tmp_path):
    chromium(f"--print-to-pdf={tmp_path / 'paper.pdf'}", (out / "report.html").as_uri())
    text = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], encoding="utf-8")
    assert text.count("3/3") == (out / "report.html").read_text("utf-8").count(">3/3<")
    assert "water-32768-2, seed 2, 2.01 s used" in text


def test_two_versions_of_a_solver_stand_side_by_side(quick_cli, tmp_path):
    old = fill(tmp_path / "old/results", ["mine"], [1, 2], [0])
    new = fill(tmp_path / "new/results", ["mine"], [1, 2], [0], version="2")
    before = contents(old) | contents(new)
    quick_cli("report", "old/results", "new/results", "--out", "both")
    assert sorted(ranks(tmp_path / "both", "solver", "instances")) == [
        ("mine (new/results)", "2"),
        ("mine (old/results)", "2"),
    ]
    assert contents(old) | contents(new) == before


@pytest.mark.parametrize(
    ("there", "expected"),
    [
        ({"seeds": [0], "host": "two"}, [("a (here)", "1"), ("a (there)", "1")]),
        ({"seeds": [1], "host": "two"}, [("a", "2")]),
        ({"seeds": [0]}, [("a", "1")]),
    ],
    ids=["the same runs on two machines", "seeds shared out", "a copy"],
)
def test_one_solver_in_two_folders(no_charts, tmp_path, there, expected):
    folders = (
        fill(tmp_path / "here", ["a"], [1], [0]),
        fill(tmp_path / "there", ["a"], [1], **there),
    )
    report(*folders, out=tmp_path)
    assert sorted(ranks(tmp_path, "solver", "instances")) == expected


def test_folders_whose_instances_differ_are_not_ranked_together(no_charts, tmp_path):
    here, there = (
        fill(tmp_path / "a", ["a"], [1], [0]),
        fill(tmp_path / "b", ["b"], [1], [0], edition=2),
    )
    report([here, there], out=tmp_path)
    assert len(set(ranks(tmp_path, "experiment"))) == 2


def test_solvers_on_other_seeds_are_ranked_apart(no_charts, tmp_path):
    fill(tmp_path, ["a"], [1], [0, 1])
    page = report(fill(tmp_path, ["b"], [1], [2, 3, 4])).page
    assert ranks(tmp_path, "solver", "rank", "instances") == [("b", "1", "3"), ("a", "1", "2")]
    assert len(set(ranks(tmp_path, "experiment"))) == 2
    assert "different sizes or seeds" in page.read_text("utf-8")


def test_a_folder_that_cannot_be_written_is_reported_elsewhere(quick_cli, tmp_path, monkeypatch):
    def check_folder(path):
        if path.name == "archive":  # Permissions would not stop a test that runs as root.
            raise InputError("Permission denied")

    before = contents(fill(tmp_path / "archive", ["a"], [1], [0]))
    monkeypatch.setattr("botbench.experiments.report.check_folder", check_folder)
    assert "report.html" in quick_cli("report", "archive").stdout
    assert (tmp_path / "report/report.html").is_file()
    assert contents(tmp_path / "archive") == before


def test_a_pair_is_chosen_by_name(no_charts, tmp_path):
    fill(tmp_path, ["a", "b", "c"], [1], [0])
    assert "c against a," in report(tmp_path, pair=("c", "a")).page.read_text("utf-8")
    with pytest.raises(InputError, match="the solvers are: a, b, c"):
        report(tmp_path, pair=("a", "d"))


def test_a_suite_has_a_total_across_its_families(no_charts, tmp_path):
    for family in ("water", "flood"):
        fill(tmp_path, ["a", "b"], [1, 2], [0], levels=family, suite="detours-v1")
    report(tmp_path)
    assert ranks(tmp_path, "family", "solver", "instances")[:3] == [
        ("detours-v1", "a", "4"), ("detours-v1", "b", "4"), ("flood", "a", "2"),
    ]  # fmt: skip


def test_a_sweep_charts_coverage_against_its_setting(no_charts, tmp_path):
    def fails_first_seed(number, instance):
        return made_up_run(number, instance) if instance.seed else {"status": "timeout"}

    for slack, record in [("0.1", made_up_run), ("0", fails_first_seed), ("0.02", made_up_run)]:
        conditions = CONDITIONS | {"settings": {"Slack": slack}}
        fill(tmp_path, ["a"], [8], [0, 1], record=record, conditions=conditions, sweep="Slack")
    assert report(tmp_path).charts[0].name.endswith("-sweep.png")
    [table] = (tmp_path / "tables").glob("*-coverage-by-slack.csv")
    assert list(rows(table)[0].items())[2:] == [("0", "0.5"), ("0.02", "1.0"), ("0.1", "1.0")]


def test_a_crash_is_shown_and_the_printed_command_repeats_the_experiment(quick_cli, tmp_path):
    solvers = [f"{copy_plugins(tmp_path)}:{name}" for name in ("Shouts", "InOrder[largest=0]")]
    options = {"sizes": [6], "seeds": 1, "first_seed": 7, "settings": {"OneWay": 0.5}}
    page = compare("maze", solvers, budget=60, out=tmp_path / "results", **options).report
    assert "RuntimeError: &lt;img src=x&gt;" in page.read_text("utf-8")
    command = re.search("<pre>botbench (.*)</pre>", page.read_text("utf-8"))[1]
    quick_cli(*shlex.split(html.unescape(command)))
    assert page.read_text("utf-8").count("<section") == 1
