import ctypes
import os
import sys
import time

import numpy as np
import pytest

from botbench import InputError, Move, Respawn, run
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.experiments.episodes import bot_worker
from botbench.experiments.episodes.bot_worker import BotWorker, check_episode
from botbench.generators.catalog import make_level
from tests.sim.levels import room
from tests.ut2004.levels import sample_level


def runner(at=None, mishap=None):
    """A bot that runs east, and at the given time answers with `mishap()`."""

    class Runner:
        def start(self, known_map, seed):
            self.planned_route = [(100, 500, 0), (5900, 500, 0)]

        def act(self, observation):
            return mishap() if observation.time == at else Move((5900, 500, 0))

    return Runner


def run_in(seconds):
    """The distance from a standing start."""
    return pytest.approx(440 * seconds - 440**2 / 2 / 2048, abs=0.01)


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_the_table_has_the_numbers_of_the_thesiss_sample(tmp_path):
    outcome = run(room(drain=6), runner(), 6, out=tmp_path, interval=0.275)
    rows = table(tmp_path / "Runner.csv")
    assert rows["Time"] == pytest.approx(0.275 * np.arange(22))
    assert rows["Distance"][1:] == run_in(rows["Time"][1:])
    assert rows["Health"][1:].tolist() == (94 - 6 * np.floor(rows["Time"][1:])).tolist()
    assert (outcome.survived, outcome.captures, outcome.islands) == (6, None, None)
    assert [(at, len(points)) for at, points in outcome.plans] == [(0, 2)]


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    level = make_level("lava")
    with BotWorker("interval") as worker:
        other = worker.play(level, 60, seed=4)
        first = worker.play(level, 60, seed=3, out=tmp_path / "a")
    assert first == run(level, "interval", 60, seed=3, out=tmp_path / "b")
    assert first.distance != other.distance
    assert (tmp_path / "a/interval.csv").read_bytes() == (tmp_path / "b/interval.csv").read_bytes()
    assert 1 < first.islands <= first.reachable_islands


def test_a_bots_fault_ends_only_its_own_game(tmp_path):
    faults = [
        (lambda: 1 / 0, "crashed", "at 1 s: ZeroDivisionError"),
        (lambda: "left", "invalid", "'left'"),
        (lambda: Move((float("nan"), 0, 0)), "invalid", "finite"),
        (lambda: sys.exit(3), "crashed", "SystemExit: 3"),
        (lambda: os._exit(3), "crashed", "status 3"),
    ]
    bots = [runner(1, mishap) for mishap, _, _ in faults]
    *failed, sound = run(room(), [*bots, runner()], 5, out=tmp_path)
    for outcome, (_, status, words) in zip(failed, faults, strict=True):
        assert (outcome.status, outcome.survived, outcome.distance) == (status, 1, run_in(1))
        assert words in outcome.message
    assert (sound.status, sound.distance) == ("finished", run_in(5))
    assert table(tmp_path / "Runner-5.csv")["Time"].tolist() == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="calls the C library's pause")
@pytest.mark.long
def test_a_hang_in_native_code_is_stopped_and_the_worker_plays_again():
    with BotWorker(runner(2, lambda: ctypes.PyDLL(None).pause()), patience=3) as worker:
        hung = worker.play(room(), 5)
        assert (hung.status, hung.distance, len(hung.trail)) == ("timeout", run_in(2), 9)
        assert "in <lambda>" in hung.output
        assert worker.play(room(), 1).status == "finished"


@pytest.mark.long
def test_slow_decisions_are_reported_while_the_game_waits():
    outcome = run(room(), runner(1, lambda: time.sleep(2.05)), 2, patience=600)
    assert (outcome.status, outcome.distance) == ("finished", run_in(2))
    assert outcome.late_decisions >= 1
    assert outcome.thinking_seconds >= outcome.slowest_decision > 2


@pytest.mark.parametrize(
    "episode", [(0,), (float("nan"),), (1e9,), (10, 0), (10, float("nan")), (80_000, 0.01)]
)
def test_episodes_past_the_limits_are_refused(episode):
    with pytest.raises(InputError):
        check_episode(*episode)


def test_a_numpy_seed_plays_as_a_plain_one():
    level = make_level("maze", {"NumPlayerStarts": 3})
    outcome = run(level, "nearest", 5, np.int64(3))
    assert (outcome.status, type(outcome.seed)) == ("finished", int)


class Idle:
    def start(self, known_map, seed):
        pass

    def act(self, observation):
        pass


class Reckless(Idle):
    """It runs east and back, whatever lies there."""

    def act(self, observation):
        x, y, z = observation.position
        return Move((x + (900 if observation.time % 4 < 2 else -900), y, z))


class Restarts(Reckless):
    def act(self, observation):
        return Respawn() if observation.time == 10 else super().act(observation)


@pytest.mark.parametrize("kind", LEVEL_KINDS)
def test_trying_beats_idling_beats_failing(kind):
    level, scores = sample_level(kind), []
    with BotWorker(Idle) as worker:
        for bot in (Reckless, Idle, runner(5, lambda: 1 / 0)):
            worker.enter(bot, "auto")
            scores.append(worker.play(level, 60).score)
    assert scores[0] > 0 and scores[1:] == [0, -1]


def test_a_score_counts_what_the_level_is_about():
    maze, water = make_level("maze"), make_level("water")
    assert int(run(maze, "tour", 60).score) == 60 - run(maze, Idle, 60).survived
    planner = run(water, "planner")
    assert int(planner.score) == planner.captures > 0
    islands = run(sample_level("lava"), "ballistic", 30)
    assert int(islands.score) == islands.islands - 1 > 0


def test_a_respawn_is_no_death_and_no_medkit_either():
    in_maze, on_water = run(room(drain=4), Restarts, 30), run(make_level("water"), Restarts, 10.5)
    assert (in_maze.deaths, in_maze.respawns, in_maze.survived) == (0, 1, 10)
    assert in_maze.score < 1 and in_maze.trail["deaths"].max() == 0
    assert (on_water.deaths, on_water.respawns, on_water.survived) == (0, 1, 10.5)


def write_bot(folder, step):
    """It runs as far as its helper modules say, one of which it imports late and changes."""
    (folder / "parts").mkdir(parents=True)
    (folder / "util.py").write_text(f"STEP = {step}")
    (folder / "parts/late.py").write_text(f"steps = [{step}]")
    (folder / "bot.py").write_text(
        "import os, util\nfrom botbench import Move\n"
        "class Mine:\n"
        "    def start(self, known_map, seed):\n"
        "        assert not os.path.exists(f'notes{util.STEP}')\n"
        "        open(f'notes{util.STEP}', 'w').close()\n"
        "    def act(self, seen):\n"
        "        from parts import late\n"
        "        if seen.time == 0:\n"
        "            print('step', util.STEP)\n"
        "            late.steps.append(util.STEP)\n"
        "            return Move((seen.position[0] + sum(late.steps), seen.position[1], 0))\n"
    )


@pytest.mark.parametrize("debug", [False, True])
def test_each_bot_has_its_own_modules(tmp_path, monkeypatch, debug):
    monkeypatch.chdir(tmp_path)
    write_bot(tmp_path / "class/ann", 100)
    write_bot(tmp_path / "class/ben", 200)
    ann, ben = run(room(), "class", 3, debug=debug)
    assert [ann.distance, ben.distance] == pytest.approx([200, 400], abs=15)
    assert debug or [ann.output, ben.output] == ["step 100\n", "step 200\n"]
    assert "util" not in sys.modules


def test_each_episode_starts_clean(tmp_path):
    write_bot(tmp_path, 100)
    with BotWorker(tmp_path / "bot.py") as worker:
        first, second = worker.play(room(), 3), worker.play(room(), 3)
    assert first == second and first.status == "finished"


def test_out_keeps_the_output_the_traceback_and_the_causes_of_deaths(tmp_path):
    def chatter():
        print("first", "x" * 100_000, "last", sep="\n")
        return {}["goal"]

    run(room(drain=50), runner(2, chatter), 5, out=tmp_path)
    log = (tmp_path / "Runner.log").read_text()
    assert log.startswith("first\nxxx") and "last\nTraceback" in log
    assert "in chatter" in log and "KeyError: 'goal'" in log and "episode.py" not in log
    events = (tmp_path / "Runner.events.tsv").read_text().splitlines()
    assert events[1].split("\t")[:3] == ["1.000", "died", "drain"]


def test_of_endless_output_the_start_and_the_end_are_kept(monkeypatch):
    monkeypatch.setattr(bot_worker, "MAX_OUTPUT_BYTES", 2**20)
    output = run(room(), runner(1, lambda: print("a" + "x" * 2**22 + "z")), 2).output
    assert len(output) < 1.1 * 2**20 and output[0] + output[-2] == "az" and "Past 1 MB" in output
