"""The thesis's three experiments, and what else the built-in bots must cope with."""

from dataclasses import replace

import numpy as np
import pytest

from botbench.adapters.planner import Planner, SolverFault
from botbench.bots.baselines import Direct, Nearest
from botbench.bots.flight import run_up_start
from botbench.bots.interval import Interval
from botbench.bots.loading import load_bot
from botbench.bots.planner import PlannerBot
from botbench.bots.tour import Tour
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.sim.protocol import Event, Jump, Move, Observation
from tests.bots.arena import episode, events
from tests.sim.levels import medkit, room


@pytest.fixture(scope="module")
def planner():
    return Planner(budget=np.inf, work=1e6)


def test_tour_survives_most_thesis_mazes_with_a_saw_tooth(planner):
    runs = [episode(make_level("maze", seed=seed), Tour(planner), 150) for seed in range(12)]
    survivors = [seen for seen in runs if not events(seen, "died")]
    assert len(survivors) > 6
    for seen in survivors:
        assert {event.amount for event in events(seen, "damaged")} == {4}
        assert len(events(seen, "picked_up")) >= 20


def test_tour_waits_for_a_medkit_that_is_not_back_yet(planner):
    points = [(100, 500, 0), (1000, 500, 0), (3000, 500, 0)]
    edges = [(0, 1, 0), (1, 0, 0), (1, 2, 0), (2, 1, 0)]
    level = room(points, edges, drain=1, items=[medkit(1000, node=1), medkit(3000, node=2)])
    pickups = events(episode(level, Tour(planner), 70), "picked_up")
    assert [event.item for event in pickups] == [0, 1] * 3
    assert pickups[2].time - pickups[0].time == pytest.approx(30)


@pytest.mark.parametrize("lag", [0, 0.2])
def test_tour_rides_the_lifts(planner, lag):
    level = make_level("maze", {"LevelHeight": 3, "LevelWidth": 5, "DamagePerSec": 1}, seed=1)
    seen = episode(level, Tour(planner), 400, lag=lag)
    assert {event.item for event in events(seen, "picked_up")} == set(range(10))
    assert not events(seen, "fell")


@pytest.mark.parametrize("lag", [0, 0.1])
def test_interval_dies_early_and_then_travels(lag):
    runs = [episode(make_level("lava", seed=s), Interval(), 210, s, lag) for s in range(9)]
    deaths = np.array([[e.time < 105, e.time >= 105] for r in runs for e in events(r, "died")])
    early, late = deaths.sum(axis=0)
    assert early >= 4 * len(runs) > 2 * late
    still_jumping = [len(events(seen[-240:], "landed")) > 30 for seen in runs]
    assert sum(still_jumping) > len(runs) / 2


@pytest.mark.parametrize("mishap", ["fell", "landed"])
def test_interval_learns_nothing_from_a_failed_take_off(mishap):
    islands = [(0, 400, 0, 200, 600, 64), (1000, 400, 0, 1200, 600, 64)]
    bot = Interval()
    bot.start(known_map(room([(100, 500, 64)], islands=islands)), 0)
    bot.act(Observation(0, (100, 500, 64)))
    assert isinstance(
        bot.act(Observation(1, run_up_start((224, 500, 64), (1100, 500, 64))))[0], Move
    )
    assert isinstance(bot.act(Observation(1.25, (224, 500, 64)))[0], Jump)
    bot.act(Observation(3, (400, 500, 0), events=[Event(mishap)]))
    assert bot.single.longest == (np.inf if mishap == "fell" else 1000)


def test_on_water_direct_never_scores():
    assert not events(episode(make_level("water"), Direct(), 120), "captured")


def test_nearest_manages_one_detour_but_not_four():
    assert events(episode(make_level("water"), Nearest(), 120), "captured")
    assert not events(
        episode(make_level("water", {"DamagePerSec": 11}), Nearest(), 120), "captured"
    )


@pytest.mark.parametrize("lag", [0, 0.1, 0.2])
def test_planner_manages_four_detours_even_with_lag(planner, lag):
    level = make_level("water", {"DamagePerSec": 11})
    seen = episode(level, PlannerBot(planner), 120, lag=lag, until="captured")
    assert events(seen, "captured")
    assert not events(seen, "died")


def test_planner_may_be_told_the_hazard_on_the_way(planner):
    level = make_level("water")
    known = known_map(level)

    class Learner(PlannerBot):
        def start(self, known_map, seed):
            super().start(replace(known, hazards=0 * known.hazards), seed)

        def act(self, observation):
            if observation.happened("damaged") and self.known is not known:
                super().start(known, 0)
            return super().act(observation)

    assert events(episode(level, Learner(planner), 90), "captured")


def test_planner_stays_put_where_nothing_can_be_done(planner):
    seen = episode(make_level("water", {"DamagePerSec": 30}), PlannerBot(planner), 10)
    assert seen[-1].position == seen[0].position
    assert not events(seen, "died")


def test_a_solver_of_the_wrong_kind_is_reported():
    with load_bot("tour", "labels") as bot, pytest.raises(SolverFault, match="does not solve tour"):
        episode(make_level("maze"), bot, 1)


@pytest.mark.parametrize("kind", ["maze", "lava", "water", "flood"])
def test_every_bot_copes_with_every_kind_of_level(kind, planner):
    level = make_level(kind)
    for bot in (Tour(planner), Interval(), PlannerBot(planner), Nearest(), Direct()):
        assert episode(level, bot, 40)[-1].time == 39.75
