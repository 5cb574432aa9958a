import json
import subprocess
import sys
from pathlib import Path

import pytest

import botbench
from tests.core.problems import CORRIDOR_FILE, CORRIDOR_PLAN

FIELDS = {
    "file", "solver", "status", "cost", "bound", "detours",
    "cpu_seconds", "peak_mb", "first_plan_seconds", "improvements", "disturbed",
    "seconds", "prepare_seconds", "stats", "plan", "message",
}  # fmt: skip


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "a problém.json").write_text(json.dumps(CORRIDOR_FILE))
    (tmp_path / "dry.json").write_text(json.dumps(CORRIDOR_FILE | {"medkits": []}))


def test_an_unsolvable_problem_is_an_answer(cli):
    lines = cli("solve", "a problém.json", "dry.json", "--json", "--budget", 60).stdout
    first, second = map(json.loads, lines.splitlines())
    assert set(first) == FIELDS
    assert (first["status"], first["cost"], first["detours"]) == ("optimal", 3072, 1)
    assert (second["file"], second["status"], second["plan"]) == ("dry.json", "unsolvable", None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["gone.json"], "gone.json: No such file"),
        (["dry.json", "--solver", "lables"], "did you mean labels"),
        (["dry.json", "--graph", "ful"], "did you mean full"),
        (["dry.json", "--budget", "0"], "budget"),
    ],
)
def test_bad_input_is_one_line(cli, options, cause):
    done = cli("solve", *options, status=2)
    assert done.stdout == ""
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def test_validate_tells_a_legal_plan_from_an_illegal_one(cli, tmp_path):
    (tmp_path / "plan").write_text(json.dumps({"plan": CORRIDOR_PLAN}))
    assert "valid, cost 3072" in cli("validate", "a problém.json", "plan").stdout
    assert "step 2: there is no medkit 0" in cli("validate", "dry.json", "plan", status=1).stdout


def test_solvers_lists_versions_and_reasons(cli):
    listed = {
        row["name"]: row for row in map(json.loads, cli("solvers", "--json").stdout.splitlines())
    }
    assert listed["labels"]["kinds"] == ["detour"]
    assert all(row["version"] or row["unavailable"] for row in listed.values())


def test_help_imports_nothing_heavy():
    code = "import sys, botbench.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "rich", "psutil"} & set(loaded)


def test_every_public_name_loads():
    assert all(callable(getattr(botbench, name)) for name in botbench.__all__)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "botbench", "solvers", "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode != 0
    assert done.stderr.startswith("error: [Errno 28]")
    assert "Traceback" not in done.stderr


def test_only_mazes_load_scipy_outside_the_worker():
    code = "import sys, botbench.api.solve; print(*sys.modules)"
    assert "scipy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_each_named_solver_runs(cli, tmp_path):
    (tmp_path / "m.csv").write_text("0,1\n2,0\n")
    done = cli("solve", "m.csv", "--solver", "held-karp", "--solver", "beam", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["solver"], row["cost"]) for row in rows] == [("held-karp", 3), ("beam", None)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("solve a.json --budget 1 --budget=2", "--budget takes one value, but is given 2 times"),
        ("run a.json --bot tour --solver a --solver b", "--solver takes one value"),
        ("solvers check auto --out a --out b", "--out takes one value"),
        ("generate maze --out a --set OneWay=1 --set one_way=0", "one_way is given two values"),
    ],
)
def test_a_repeated_option_is_not_dropped(cli, words, cause):
    assert cause in cli(*words.split(), status=2).stderr
