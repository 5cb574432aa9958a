import json

import pytest

from botbench import InputError, run, tournament
from botbench.experiments.reporting.bot_parts import bot_pair_table
from botbench.experiments.results.records import BotRun, Contender
from botbench.experiments.results.scores import summarise_tournament
from botbench.generators.catalog import make_level
from tests.experiments.support import copy_plugins, stored_runs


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


def test_an_episode_is_that_of_run_and_is_reused_only_at_its_own_length(tmp_path, no_charts):
    options = {"settings": {"DamagePerSec": 9}, "seeds": 1, "first_seed": 5, "out": tmp_path}
    [short] = tournament("maze", "nearest", seconds=5, **options).runs
    [long] = tournament("maze", "nearest", seconds=40, **options).runs
    assert tournament("maze", "nearest", seconds=5, **options).runs == [short]
    assert stored_runs(tmp_path) == 2
    alone = run(make_level("maze", {"DamagePerSec": 9}, 5), "nearest", 40, 5)
    assert (long.distance, long.survived) == (alone.distance, alone.survived)
    assert short.distance < long.distance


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
    assert bot_pair_table(played).rows[0][3] == "-1 [-1, -1] *"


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
