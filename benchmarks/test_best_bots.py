"""Our best bots against the thesis's, in tournaments on seeds that nothing was tuned on."""

import numpy as np
import pytest

import botbench
from botbench.bots.ballistic import Ballistic
from botbench.bots.interval import Interval
from botbench.generators.catalog import make_level
from tests.bots.arena import episode, events

FIRST_SEED = 24_000
GRAVITIES = [500, 950, 2000, 3500, 5000, 6500, 8000]


@pytest.fixture
def standings(benchmark):
    def play(kind, bots, settings, seconds, seeds=50):
        options = {
            "settings": settings,
            "seeds": seeds,
            "first_seed": FIRST_SEED,
            "seconds": seconds,
        }
        played = benchmark.pedantic(botbench.tournament, (kind, bots), options, rounds=1)
        assert all(run.finished for run in played.runs)
        return {standing.bot.name: standing for standing in played.standings}

    return play


@pytest.fixture
def estimate(figure):
    def record(name, found, unit="%", **target):
        scale = 100 if unit == "%" else 1
        interval = f"95% interval {scale * found.low:.1f} to {scale * found.high:.1f}"
        figure(f"{name} ({interval})", scale * found.value, unit, **target)

    return record


def test_survivor_in_the_harsh_maze(standings, benchmark, figure, estimate):
    [bot] = standings("maze", ["survivor"], {"DamagePerSec": 5}, 600, seeds=100).values()
    estimate("drain 5: survivor never dies", bot.never_died, at_least=75)
    figure("survivor, 100 episodes of 600 s", benchmark.stats["max"], "s", at_most=60)
    slowest = max(run.slowest_decision for run in bot.runs)
    figure("survivor, slowest decision", slowest, "s", at_most=2)


def test_others_in_the_harsh_maze(standings, estimate):
    others = ["survivor[cut_corners=false]", "nearest", "tour"]
    for name, bot in standings("maze", others, {"DamagePerSec": 5}, 600, seeds=100).items():
        estimate(f"drain 5: {name} never dies", bot.never_died)


def test_the_thesis_maze(standings, estimate):
    for name, bot in standings("maze", ["tour", "nearest"], {}, 150, seeds=100).items():
        estimate(f"thesis maze: {name} never dies", bot.never_died)


def test_three_floors_with_pools(standings, estimate):
    settings = {"LevelHeight": 3, "NumPools": 15}
    for name, bot in standings("maze", ["survivor", "nearest"], settings, 600).items():
        estimate(f"three floors: {name}'s first life", bot.scores["survived"].mean, "s")


@pytest.mark.parametrize("gravity", GRAVITIES)
def test_lava(standings, figure, gravity):
    bots = standings("lava", ["ballistic", "interval"], {"GravityZ": -gravity}, 210)
    for name, bot in bots.items():
        deaths, share = bot.scores["deaths"], bot.scores["island_share"]
        most, least = (1, 95) if name == "ballistic" else (None, None)
        label = f"gravity {gravity}: {name}'s median"
        figure(f"{label} deaths (mean {deaths.mean.value:.2f})", deaths.median, at_most=most)
        label += f" share of islands (mean {share.mean.value:.1%})"
        figure(label, 100 * share.median, "%", at_least=least)
    for measure in ("distance", "islands"):
        median = bots["interval"].scores[measure].median
        figure(f"gravity {gravity}: interval's median {measure}", median)


def test_lava_with_a_drain_and_medkits(standings, figure, estimate):
    """`direct` stands still where there are no flags."""
    settings = {"DamagePerSec": 4, "NumHealthPacks": 10}
    bots = standings("lava", ["ballistic", "interval", "direct"], settings, 210)
    for name, bot in bots.items():
        estimate(f"lava, drain 4: {name}'s deaths", bot.scores["deaths"].mean, "")
        estimate(f"lava, drain 4: {name}'s islands", bot.scores["island_share"].mean)
    estimate("lava, drain 4: ballistic never dies", bots["ballistic"].never_died)
    slowest = max(run.slowest_decision for run in bots["ballistic"].runs)
    figure("ballistic, slowest decision", slowest, "s", at_most=2)


@pytest.mark.parametrize("jitter", [0, 0.01, 0.05])
def test_take_offs_when_commands_are_delayed_unevenly(figure, jitter):
    """A take-off fails if the body has run off the edge when its jump arrives."""
    seeds, counts = range(FIRST_SEED, FIRST_SEED + 20), []
    for seed in seeds:
        level, bot = make_level("lava", seed=seed), Interval()
        deaths = [
            len(events(episode(level, b, 210, seed, jitter=jitter), "died"))
            for b in (bot, Ballistic())
        ]
        counts.append((bot.failed_take_offs, *deaths))
    names = "interval's failed take-offs", "interval's deaths", "ballistic's deaths"
    for name, mean in zip(names, np.mean(counts, axis=0), strict=True):
        figure(f"commands up to {1000 * jitter:g} ms late: {name} a level", mean)
