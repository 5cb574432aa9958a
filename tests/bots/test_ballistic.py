from dataclasses import replace

import numpy as np
import pytest

from botbench.bots.ballistic import Ballistic
from botbench.bots.flight import measure
from botbench.generators.catalog import make_level
from botbench.sim.observer import islands_under
from botbench.sim.reach import reachable_islands
from tests.bots.arena import episode, events
from tests.sim.levels import room

WIDER = np.array([-3, -3, 0, 3, 3, 0])


def stood_on(level, seen):
    return np.any([islands_under(level.islands, o.position) for o in seen if o.on_ground], axis=0)


class Measurer:
    """Keeps the result of the trials."""

    physics = trials = None

    def start(self, known_map, seed):
        pass

    def act(self, seen):
        if self.trials is None:
            self.trials = measure(seen, seen.position)
            return next(self.trials)
        try:
            return None if self.physics else self.trials.send(seen)
        except StopIteration as end:
            self.physics = end.value[0]


@pytest.mark.parametrize("lag", [0, 0.07, 0.2])
@pytest.mark.parametrize("gravity", [20, 500, 1400, 5000, 8000, 30_000])
def test_the_trials_find_the_gravity(gravity, lag):
    bot = Measurer()
    episode(room(gravity=(0, gravity / 50, -gravity)), bot, 60, lag=lag)
    assert bot.physics.gravity == pytest.approx(gravity, rel=1e-4)
    assert bot.physics.wind == pytest.approx((0, gravity / 50), rel=1e-3)


@pytest.mark.parametrize("lag", [0, 0.15])
@pytest.mark.parametrize("gravity", [500, 2000, 5000, 8000])
def test_it_visits_every_reachable_island_alive(gravity, lag):
    for seed in range(3):
        level = make_level("lava", {"GravityZ": -gravity}, seed)
        seen = episode(level, Ballistic(), 120, lag=lag)
        assert not events(seen, "damaged")
        assert stood_on(level, seen)[reachable_islands(level)].all()


@pytest.mark.parametrize(
    "settings",
    [
        {"GravityZ": -950, "GravityY": -200},
        {"GravityZ": -950, "TerminalVelocity": 50},
        {"GravityZ": -500, "LevelHeight": 230},
        {"LevelHeight": 225},
        {"MinimumDistance": 140},
        {"GroundFriction": 0},
    ],
)
def test_it_copes_with_wind_slow_falls_low_ceilings_touching_islands_and_ice(settings):
    level = make_level("lava", settings)
    seen = episode(level, Ballistic(), 120)
    assert not events(seen, "damaged")
    assert stood_on(level, seen).sum() >= 0.95 * reachable_islands(level).sum()


def test_it_grows_careful_if_the_map_is_wrong():
    class Misled(Ballistic):
        def start(self, known, seed):
            super().start(replace(known, islands=known.islands + WIDER), seed)

    level = make_level("lava", {"GravityZ": -7000}, 2)
    seen = episode(level, Misled(), 210)
    assert 0 < len(events(seen, "died")) <= 4
    assert stood_on(level, seen).sum() > 5


def test_a_drain_does_not_make_it_timid():
    level = make_level("lava", {"DamagePerSec": 10})
    seen = episode(level, Ballistic(), 210)
    assert {event.cause for event in events(seen, "died")} == {"drain"}
    assert stood_on(level, seen).mean() > 0.5


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_it_lives_on_medkits_under_a_drain_and_still_explores(seed):
    level = make_level("lava", {"DamagePerSec": 4, "NumHealthPacks": 10}, seed)
    seen = episode(level, Ballistic(), 210)
    assert not events(seen, "died")
    assert stood_on(level, seen).sum() >= 0.8 * reachable_islands(level).sum()


def test_it_fetches_a_medkit_from_an_island_that_touches_another():
    level = make_level("lava", {"DamagePerSec": 2, "NumHealthPacks": 5})
    seen = episode(level, Ballistic(), 210)
    assert {event.item for event in events(seen, "picked_up")} == set(range(5))
    assert not events(seen, "died")


def test_it_does_not_jump_where_a_wall_leaves_no_run_up():
    sizes = {"BlockBreadth": 20, "BlockWidth": 20, "LevelBreadth": 900, "LevelWidth": 900}
    level = make_level("lava", sizes | {"MinimumDistance": 120}, 0)
    seen = episode(level, Ballistic(), 120)
    assert not events(seen, "damaged")
    assert stood_on(level, seen).mean() > 0.8


def test_it_survives_a_maze():
    level = make_level("maze")
    assert not events(episode(level, Ballistic(), 100), "died")
