"""Files as people really have them, each with its right answer."""

import gzip
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from botbench import InputError, load_problem, solve, validate

CASES = Path(__file__).parent / "cases"
SQUARE = (CASES / "square.tsp").read_text()


@pytest.mark.parametrize(("name", "cost"), [("savetxt.csv", 10.5), ("square.tsp", 140)])
def test_problems(name, cost):
    assert solve(CASES / name).cost == cost


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("square.tsp.gz", gzip.compress(SQUARE.encode())),
        ("square.tsp", SQUARE.encode("utf-16")),
        ("square.txt", SQUARE.encode()),
        ("square.json", SQUARE.encode()),
        ("square", f"COMMENT: Grötschel\n{SQUARE}".encode("cp1252")),
    ],
    ids=range(5),
)
def test_tsplib_under_any_name_and_encoding(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_problem(tmp_path / name).length([0, 1, 2, 3]) == 140


@pytest.mark.parametrize("like_numpy_2_0", [False, True])
def test_a_thousands_separator_is_never_dropped(monkeypatch, like_numpy_2_0):
    def read_what_can_be_read(*_, **__):
        warnings.warn("string could not be read to its end", DeprecationWarning, stacklevel=1)
        return np.array([10, 20, 1])

    if like_numpy_2_0:
        monkeypatch.setattr(np, "fromstring", read_what_can_be_read)
    with pytest.raises(InputError, match="line 7: '1,500' is not a number"):
        load_problem(CASES / "comma.tsp")


def test_rounding_to_nothing_is_said(cli):
    done = cli("solve", str(CASES / "unit-square.tsp"))
    assert "cost 0" in done.stdout
    assert "TSPLIB rounds every distance here to 0" in done.stderr


@pytest.mark.parametrize(
    ("problem", "plan", "cost"),
    [
        ("square.tsp", "tsplib95-written.tour", 140),
        ("square.tsp", "concorde.sol", 140),
        ("from-zero.tsp", "from-zero.tour", 140),
        ("tiny.json", "metric-ff.plan", 20),
        ("tiny.json", "printed-twice.txt", 20),
    ],
)
def test_plans(problem, plan, cost):
    assert validate(CASES / problem, CASES / plan).cost == cost


def test_a_planner_that_prints_its_plan_twice():
    assert solve(CASES / "tiny.json", CASES / "printed-twice.toml", budget=30).cost == 20


@pytest.mark.skipif(sys.platform == "win32", reason="there is no /dev/stdin")
@pytest.mark.parametrize(
    ("files", "piped"),
    [(["square.tsp", "/dev/stdin"], "0 1 2 3\n"), (["/dev/stdin", "concorde.sol"], SQUARE)],
    ids=["plan", "problem"],
)
def test_a_pipe(files, piped):
    command = [sys.executable, "-m", "botbench", "validate", *files]
    done = subprocess.run(command, input=piped, cwd=CASES, capture_output=True, text=True)
    assert "valid, cost 140" in done.stdout
