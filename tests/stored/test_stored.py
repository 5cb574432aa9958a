"""Files that a release wrote must open in every later one. Never regenerate these."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import botbench
from botbench.experiments.results.store import open_store

FIRST = Path(__file__).with_name("format-1")


@pytest.mark.parametrize(
    ("name", "cost"), [("water", 7624), ("detour", 7624), ("maze", 10688), ("tour", 10688)]
)
def test_levels_and_problems(name, cost):
    assert botbench.solve(FIRST / f"{name}.json", budget=60).cost == cost


@pytest.mark.parametrize("name", ["water", "maze"])
def test_a_generator_that_changes_its_levels_changes_its_version(name):
    stored = botbench.load_level(FIRST / f"{name}.json")
    fresh = botbench.generate(stored.kind, stored.parameters, stored.seed)
    fresh = fresh.model_copy(update={"certificate": stored.certificate})
    assert fresh == stored or fresh.generator_version > stored.generator_version


@pytest.fixture
def first_store(tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as store:
        store.executescript((FIRST / "results.sql").read_text())
    return tmp_path / "results.sqlite"


def rows(path, query):
    with closing(sqlite3.connect(path)) as store:
        return store.execute(query).fetchall()


def test_a_store_migrates_whole_and_ends_like_a_new_one(first_store, tmp_path):
    runs = "SELECT experiment, name, size, seed, machine, ended, record FROM current_runs"
    before = sorted(rows(first_store, runs))
    with open_store(tmp_path) as store:
        assert [each.size_name for each in store.experiments() if each.kind == "compare"] == [
            "detours"
        ]
    assert sorted(rows(first_store, runs)) == before
    assert len(before) == 4
    (tmp_path / "new").mkdir()
    with open_store(tmp_path / "new"):
        pass
    columns = (
        "SELECT * FROM (SELECT name AS of FROM sqlite_master), pragma_table_info(of) ORDER BY of"
    )
    for query in columns, "PRAGMA user_version":
        assert rows(first_store, query) == rows(tmp_path / "new/results.sqlite", query)


def test_a_comparison_goes_on_in_an_old_store(first_store, tmp_path):
    botbench.compare("water", "greedy", sizes=[2], seeds=1, budget=2, out=tmp_path)
    names = rows(first_store, "SELECT name, instance FROM current_runs")
    assert {("labels", "water-1-1"), ("greedy", "water-2-0"), ("nearest", "maze-0-0")} < set(names)


def test_results(first_store, tmp_path):
    botbench.report(tmp_path)
    for table, column, values in [
        ("compare", "cost", ["8456", "7752"]),
        ("tournament", "distance", ["2160.0", "2160.0"]),
    ]:
        lines = (tmp_path / f"{table}.csv").read_text("utf-8-sig").splitlines()
        assert [row[column] for row in csv.DictReader(lines)] == values
