"""How fast the simulator plays, with the bot, its planning and the observer's samples."""

import time
from statistics import median

import pytest

from botbench.adapters.planner import Planner
from botbench.bots.tour import Tour
from botbench.core.survey import known_map
from botbench.experiments.episodes.bot_worker import BotWorker
from botbench.generators.catalog import make_level
from botbench.sim.episode import Participant, play_episode
from botbench.sim.journal import Journal, journal_bytes, row_count
from botbench.sim.world import World, warm_up

SEEDS = range(27_000, 27_020)
ROUNDS = 5
"""Each figure is the median of so many."""


class TimedTour(Tour):
    def start(self, known_map, seed):
        super().start(known_map, seed)
        self.started = time.process_time()


def episode_seconds(level, planner, seconds):
    """Processor time in all, and from when the bot has planned its tour."""
    began = time.process_time()
    world = World(level)
    participant = Participant(0, TimedTour(planner), world.join())
    journal = Journal(bytearray(journal_bytes(row_count(seconds, 0.25))))
    known = known_map(level)
    options = {"seconds": seconds, "interval": 0.25, "seed": 0, "journal": journal}
    play_episode(world, known, [participant], **options, on_fault=fail)
    ended = time.process_time()
    return ended - began, ended - participant.bot.started


def fail(participant, error):
    raise error


def warm_planner():
    warm_up()
    planner = Planner()
    episode_seconds(make_level("maze"), planner, 1)
    return planner


@pytest.mark.parametrize(("seconds", "idles"), [(150, True), (3000, True), (600, False)])
def test_tour_on_the_thesis_maze(benchmark, figure, monkeypatch, seconds, idles):
    if not idles:
        monkeypatch.setattr(TimedTour, "idle_until", 0)
    planner, levels = warm_planner(), [make_level("maze", seed=seed) for seed in SEEDS]
    spent = []
    benchmark.pedantic(
        lambda: spent.append(sum(episode_seconds(level, planner, seconds)[0] for level in levels)),
        rounds=ROUNDS,
    )
    name = f"simulator: tour for {seconds} s, with set-up and planning"
    name += "" if idles else ", asked four times a second"
    figure(name, seconds * len(levels) / median(spent), "x real time", at_least=25_000)


def test_tour_through_its_worker(benchmark, figure):
    levels = [make_level("maze", seed=seed) for seed in SEEDS]
    with BotWorker("tour") as worker:
        worker.play(levels[0])
        outcomes = benchmark.pedantic(lambda: list(map(worker.play, levels)), rounds=ROUNDS)
    assert {outcome.status for outcome in outcomes} == {"finished"}
    name = "simulator: 150 s through a supervised worker, by the wall clock"
    figure(name, 150 * len(levels) / benchmark.stats["median"], "x real time")


@pytest.mark.parametrize("medkits", [10, 1000])
def test_a_step_on_a_large_maze(benchmark, figure, medkits):
    planner = warm_planner()
    large = {"LevelBreadth": 100, "LevelWidth": 100, "NumHealthPacks": medkits}

    def step_seconds(settings):
        levels = [make_level("maze", settings, seed) for seed in SEEDS[:3]]
        return median(episode_seconds(level, planner, 3000)[1] for level in levels) / 12_000

    small_step = step_seconds({})
    large_step = benchmark.pedantic(step_seconds, (large,), rounds=1)
    name = f"simulator: a step on 100 x 100 with {medkits} medkits, against the thesis maze"
    figure(name, large_step / small_step, "x", at_most=2)
