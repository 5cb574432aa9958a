import ctypes
import os
import sys
import time

import numpy as np
import pytest

from botbench import InputError, Move, run
from botbench.experiments.episodes.bot_worker import BotWorker, check_episode
from botbench.generators.catalog import make_level
from tests.sim.levels import room


def runner(at=None, mishap=None):
    """A bot that runs east, and at the given time answers with `mishap()`."""

    class Runner:
        def start(self, known_map, seed):
            self.planned_route = [(100, 500, 0), (5900, 500, 0)]

        def act(self, observation):
            return mishap() if observation.time == at else Move((5900, 500, 0))

    return Runner


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_the_table_has_the_numbers_of_the_thesiss_sample(tmp_path):
    outcome = run(room(drain=6), runner(), 6, out=tmp_path, interval=0.275)
    rows = table(tmp_path / "Runner.csv")
    assert rows["Time"] == pytest.approx(0.275 * np.arange(22))
    assert rows["Distance"] == pytest.approx(440 * rows["Time"])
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
        assert (outcome.status, outcome.survived, outcome.distance) == (status, 1, 440)
        assert words in outcome.message
    assert (sound.status, sound.distance) == ("finished", 2200)
    assert table(tmp_path / "Runner-5.csv")["Time"].tolist() == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="calls the C library's pause")
def test_a_hang_in_native_code_is_stopped_and_the_worker_plays_again():
    with BotWorker(runner(2, lambda: ctypes.PyDLL(None).pause()), patience=3) as worker:
        hung = worker.play(room(), 5)
        assert (hung.status, hung.distance, len(hung.trail)) == ("timeout", 880, 9)
        assert worker.play(room(), 1).status == "finished"


def test_slow_decisions_are_reported_while_the_game_waits():
    outcome = run(room(), runner(1, lambda: time.sleep(2.05)), 2, patience=600)
    assert (outcome.status, outcome.distance) == ("finished", 880)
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
