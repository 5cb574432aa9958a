"""Files that a release wrote must open in every later one. Never regenerate these."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import botbench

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


def test_results(tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as store:
        store.executescript((FIRST / "results.sql").read_text())
    botbench.report(tmp_path)
    for table, column, values in [
        ("compare", "cost", ["8456", "7752"]),
        ("tournament", "distance", ["2160.0", "2160.0"]),
    ]:
        lines = (tmp_path / f"{table}.csv").read_text("utf-8-sig").splitlines()
        assert [row[column] for row in csv.DictReader(lines)] == values
