"""Our best bots against the thesis's, in tournaments on seeds that nothing was tuned on."""

import numpy as np
import pytest

import botbench
from botbench.adapters.survival import SurvivalTask
from botbench.core.survey import known_map
from botbench.experiments.results.statistics import share
from botbench.experiments.run import BotWorker
from botbench.generators.catalog import make_level
from botbench.planning.survival import best_schedule

SEEDS = range(9000, 9100)
THREE_FLOORS = {"LevelHeight": 3, "NumPools": 15}


def standings(kind, bots, settings, seconds):
    played = botbench.tournament(
        kind, bots, settings=settings, seeds=len(SEEDS), first_seed=SEEDS[0], seconds=seconds
    )
    assert all(run.finished for run in played.runs)
    return played.standings


def timed(benchmark, *arguments):
    return benchmark.pedantic(standings, arguments, rounds=1)


@pytest.fixture
def estimate(figure):
    def record(name, found, unit="%", **target):
        scale = 100 if unit == "%" else 1
        interval = f"95% interval {scale * found.low:.1f} to {scale * found.high:.1f}"
        figure(f"{name} ({interval})", scale * found.value, unit, **target)

    return record


def test_the_harsh_maze(benchmark, figure, estimate):
    harsh = {"DamagePerSec": 5}
    [survivor] = timed(benchmark, "maze", ["survivor"], harsh, 600)
    figure("survivor, 100 episodes of 600 s", benchmark.stats["median"], "s", at_most=60)
    figure("survivor, slowest decision", survivor.slowest_decision, "s", at_most=2)
    others = standings("maze", ["tour", "nearest", "survivor[cut_corners=false]"], harsh, 600)
    for standing in (survivor, *others):
        estimate(f"drain 5: {standing.bot.name} never dies", standing.never_died)
    tour = others[0].never_died.value
    ratio = survivor.never_died.value / tour if tour else np.inf
    figure("drain 5: mazes without a death, survivor over tour", ratio, "times", at_least=2.5)
    lost = [run.seed for run in survivor.runs if run.deaths]
    plans = sum(has_a_lasting_plan(make_level("maze", harsh, seed)) for seed in lost)
    figure(f"drain 5: of the {len(lost)} lost, mazes where a far wider search lasts", plans)


def has_a_lasting_plan(level):
    """Ten medkits cannot be taken 220 times in less than 600 s."""
    known, start = known_map(level), level.starts[0].node
    problem = SurvivalTask(known, start).problem(start, 100, np.zeros(len(known.items)))
    last = best_schedule(problem, depth=220, width=3000)[-1:]
    return any(pickup.time + pickup.health / problem.drain >= 600 for pickup in last)


def test_the_thesis_maze(benchmark, estimate):
    survivor, *others = timed(benchmark, "maze", ["survivor", "tour", "nearest"], {}, 600)
    estimate("drain 4: survivor never dies", survivor.never_died, at_least=95)
    for standing in others:
        estimate(f"drain 4: {standing.bot.name} never dies", standing.never_died)


def test_three_floors_with_pools(benchmark, estimate):
    survivor, nearest = timed(benchmark, "maze", ["survivor", "nearest"], THREE_FLOORS, 600)
    ours, theirs = survivor.scores["survived"].mean, nearest.scores["survived"].mean
    estimate("three floors: nearest's first life", theirs, "s")
    estimate("three floors: survivor's first life", ours, "s", at_least=theirs.high)
    with BotWorker("survivor") as worker:
        levels = (make_level("maze", THREE_FLOORS, seed) for seed in SEEDS)
        rode = sum(changes_floor(level, worker.play(level, 600).trail) for level in levels)
    estimate("three floors: it rides a lift in its first life", share(rode, len(SEEDS)), at_least=1)


def changes_floor(level, trail):
    return np.isin(level.floors, trail["z"][trail["deaths"] == 0]).sum() > 1


@pytest.mark.parametrize("gravity", [500, 950, 2000, 3500, 5000, 6500, 8000])
def test_lava(benchmark, figure, estimate, gravity):
    both = timed(benchmark, "lava", ["ballistic", "interval"], {"GravityZ": -gravity}, 210)
    good = sum(
        ours.islands >= min(0.95 * ours.reachable_islands, 2 * theirs.islands)
        for ours, theirs in zip(both[0].runs, both[1].runs, strict=True)
    )
    name = f"gravity {gravity}"
    estimate(f"{name}: 95% of reachable, or twice interval", share(good, len(SEEDS)), at_least=85)
    for standing in both:
        estimate(f"{name}: {standing.bot.name}'s deaths", standing.scores["deaths"].mean, "")
        estimate(f"{name}: {standing.bot.name}'s islands", standing.scores["island_share"].mean)
    if gravity == 5000:
        scores = both[0].scores
        figure("thesis lava: ballistic's median deaths", scores["deaths"].median, at_most=1)
        median = 100 * scores["island_share"].median
        figure("thesis lava: ballistic's median share of islands", median, "%", at_least=95)
        figure("ballistic, slowest decision", both[0].slowest_decision, "s", at_most=2)
