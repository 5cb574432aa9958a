import csv
import json
import shlex
from pathlib import Path

import pytest

from botbench import InputError, run, tournament
from botbench.experiments.reporting.bot_parts import bot_pair_table
from botbench.experiments.results.records import BotRun, Contender
from botbench.experiments.results.scores import summarise_tournament
from botbench.formats.files import write_text
from botbench.generators.catalog import make_level
from tests.experiments.support import copy_plugins, stored_runs

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_failing_bots_end_only_their_own_episodes(quick_cli, tmp_path):
    copy_plugins(tmp_path)
    bots = "--bot nearest --bot my.py:Raises --bot my.py:Babbles"
    done = quick_cli("tournament", "maze", *bots.split(), "--seeds=2", "--seconds=20", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert sorted((row["bot"], row["status"]) for row in rows) == sorted(
        [("nearest", "finished"), ("my.py:Raises", "crashed"), ("my.py:Babbles", "invalid")] * 2
    )
    fields = "bot seed seconds survived deaths distance captures islands reachable_islands"
    assert list(rows[0])[:9] == fields.split()
    assert "lost my way" in done.stderr
    assert "lost my way" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
    [table] = (tmp_path / "results/failed-episodes").glob("*-Raises-1.csv")
    assert table.read_text().splitlines()[-1].startswith("2.25,")


@pytest.mark.long
def test_an_episode_is_that_of_run_and_is_reused_only_at_its_own_length(tmp_path, no_charts):
    options = {"settings": {"DamagePerSec": 9}, "seeds": 1, "first_seed": 5, "out": tmp_path}
    [short] = tournament("maze", "nearest", seconds=5, **options).runs
    [long] = tournament("maze", "nearest", seconds=40, **options).runs
    assert tournament("maze", "nearest", seconds=5, **options).runs == [short]
    assert stored_runs(tmp_path) == 2
    alone = run(make_level("maze", {"DamagePerSec": 9}, 5), "nearest", 40, 5)
    assert (long.distance, long.survived) == (alone.distance, alone.survived)
    assert short.distance < long.distance


IDLE = "class Mine:\n    def start(self, known_map, seed): pass\n    def act(self, seen): pass\n"


def test_a_folder_is_ranked_with_idle_and_broken_bots_last(quick_cli, tmp_path):
    submissions = {
        "ann.py": "import shared, botbench.bots.baselines as ours\nclass A(ours.Nearest): ...",
        "ben/bot.py": EXAMPLES.joinpath("my_bot.py").read_text(),
        "cat.py": IDLE,
        "dan.py": "class Mine:\n    def start(self)\n",
        "eve/main.py": IDLE,
        "fay.py": "print('no bot here')",
        "shared.py": "STEP = 1",
        "notes.txt": "",
    }
    for name, text in submissions.items():
        write_text(tmp_path / "class" / name, text)
    done = quick_cli("tournament", "maze", "--bot=class", "--seeds=2", "--seconds=60")
    with (tmp_path / "results/ranking.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    order = ["ann.py", "ben/bot.py", "cat.py", "dan.py", "eve/bot.py", "fay.py"]
    assert [Path(row["bot"]) for row in rows] == [Path("class", name) for name in order]
    assert [row["rank"] for row in rows] == list("123444")
    assert [float(row["score"]) for row in rows[2:]] == [0, -1, -1, -1]
    assert sorted(rows, key=lambda row: done.stdout.index(row["bot"])) == rows
    assert "dan.py, line 2" in done.stdout and "no class here has" in done.stdout
    [log] = tmp_path.glob("results/episodes/*/fay-*/1/fay.log")
    assert log.read_text().startswith("no bot here") and log.with_name("replay.html").exists()


@pytest.mark.long
def test_a_failed_episode_has_a_command_that_repeats_it(quick_cli, tmp_path, monkeypatch):
    copy_plugins(tmp_path)
    words = ("maze", "--bot=my.py:Raises", "--seeds=1", "--first-seed=3", "--set=DamagePerSec=9")
    first = json.loads(quick_cli("tournament", *words, "--json").stdout)
    monkeypatch.chdir(tmp_path / "results")
    again = json.loads(quick_cli(*shlex.split(first["command"])[1:], "--json").stdout)
    assert all(first[key] == again[key] for key in ("seed", "message", "distance", "score"))


def test_a_users_bot_is_reused_only_on_request(tmp_path, no_charts):
    write_text(tmp_path / "idle.py", IDLE + f"open({str(tmp_path / 'loads')!r}, 'a').write('x')")
    for options in ({}, {}, {"reuse": True}):
        tournament(
            "maze", tmp_path / "idle.py", seeds=1, seconds=1, out=tmp_path / "out", **options
        )
    assert (tmp_path / "loads").read_text() == "xx"


def test_default_seeds_give_different_water():
    runs = tournament("water", "direct", seeds=3, seconds=30).runs
    assert len({run.distance for run in runs}) == 3


def test_bots_are_ranked_on_the_same_seeds():
    scores = {"a": {0: 1, 1: 1, 2: 90}, "b": {0: 2, 1: 2}, "c": {0: 2, 1: -1}, "d": {7: 50}}
    runs = [
        BotRun(bot=bot, seed=seed, status="finished" if score > 0 else "crashed", score=score)
        for bot, own in scores.items()
        for seed, score in own.items()
    ]
    standings = summarise_tournament("maze", [Contender(bot, "") for bot in scores], runs).standings
    assert [(each.bot.name, each.rank) for each in standings] == [
        *zip("bacd", [1, 2, 3, None], strict=True)
    ]
    assert standings[2].score.low == -1


@pytest.mark.long
def test_a_tournament_has_its_charts(tmp_path):
    bot = f"{copy_plugins(tmp_path)}:Idle"
    tournament("lava", bot, seeds=2, seconds=5, out=tmp_path)
    charts = sorted(path.name.rpartition("-")[2] for path in (tmp_path / "charts").iterdir())
    assert charts == ["scores.pdf", "scores.png", "survival.pdf", "survival.png"]


def test_a_failed_episode_has_no_scores_and_is_not_survived():
    def episode(bot, seed, deaths, status="finished"):
        return BotRun(bot=bot, seed=seed, status=status, deaths=deaths)

    runs = [episode("a", 0, 0), episode("a", 1, 4), episode("a", 2, 0, "crashed")]
    runs += [episode("b", 0, 1), episode("b", 1, 5), episode("b", 2, 9)]
    played = summarise_tournament("maze", [Contender("a", ""), Contender("b", "")], runs)
    assert played.standings[0].never_died.value == pytest.approx(1 / 3)
    assert played.standings[0].scores["deaths"].mean.value == 2
    assert [each.name for each in played.measures] == ["deaths", "never_died"]
    assert bot_pair_table(played).rows[0][2] == "-1 (p = 0.5)"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "lave"}, "did you mean lava"),
        ({"bots": []}, "at least one bot"),
        ({"bots": ["nerest"]}, "did you mean nearest"),
        ({"bots": ["nearest", "my.py:Idel"]}, "did you mean Idle"),
        ({"solver": "lables"}, "did you mean labels"),
        ({"seconds": -1}, "an episode lasts"),
        ({"configs": ["absent.ini"]}, "absent.ini"),
    ],
)
def test_bad_input_is_named_and_leaves_no_folder(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(copy_plugins(tmp_path).parent)
    with pytest.raises(InputError, match=cause):
        tournament(**{"kind": "maze", "bots": ["nearest"], "out": "out"} | options)
    assert not (tmp_path / "out").exists()
