import json
import subprocess
import sys
from pathlib import Path

import pytest

from botbench import save_level
from botbench.generators.catalog import make_level

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_bot.py"


@pytest.fixture(autouse=True)
def maze(tmp_path):
    save_level(make_level("maze"), tmp_path / "maze.json")


def test_several_bots_get_a_line_a_table_and_a_chart_each(cli, tmp_path):
    bots = ("--bot", "nearest", "--bot", f"{EXAMPLE}:Wanderer")
    done = cli("run", "maze.json", *bots, "--seconds", 20, "--out", "my run", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["distance"] > 5000 for line in lines] == [True, True]
    assert (lines[0]["bot"], lines[0]["seconds"], lines[0]["captures"]) == ("nearest", 20, None)
    files = {path.name for path in (tmp_path / "my run").iterdir()}
    assert files >= {"nearest.csv", "nearest.png", "Wanderer.csv", "Wanderer.png", "replay.html"}


def test_a_broken_bot_fails_the_command_with_its_line(cli, tmp_path):
    (tmp_path / "bad.py").write_text("print('hello')\nraise KeyError('oops')\n")
    done = cli("run", "maze.json", "--bot", "bad.py:Bad", "--json", status=1)
    assert json.loads(done.stdout)["status"] == "crashed"
    assert "hello" in done.stderr
    assert "while loading: KeyError: 'oops'" in done.stderr
    assert "bad.py, line 2" in done.stderr


@pytest.mark.parametrize(
    ("bot", "words"), [("tuor", "did you mean tour?"), (f"{EXAMPLE}:Wander", "mean Wanderer?")]
)
def test_a_wrong_name_is_bad_input(cli, tmp_path, bot, words):
    assert words in cli("run", "maze.json", "--bot", bot, "--out", "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_file_in_the_way_is_refused_before_the_episode(cli):
    done = cli("run", "maze.json", "--bot", "nearest", "--out", "maze.json", status=2)
    assert "maze.json is a file, not a folder" in done.stderr


def test_with_debug_a_breakpoint_stops_in_the_bot(cli, tmp_path):
    (tmp_path / "stops.py").write_text(
        "class Stops:\n    def start(self, known_map, seed):\n        answer = 6 * 7\n"
        "        breakpoint()\n        pass\n    def act(self, observation): pass\n"
    )
    command = [sys.executable, "-m", "botbench", "run", "maze.json", "--bot=stops.py", "--debug"]
    done = subprocess.run(command, cwd=tmp_path, input=b"p answer\nc\n", capture_output=True)
    assert done.returncode == 0 and b"(Pdb) 42" in done.stdout and b"score 0" in done.stdout
    assert "--debug" in cli("run", "maze.json", "--bot=stops.py", status=1).stderr
