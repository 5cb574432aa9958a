import pytest

from botbench import Answer, Planner
from botbench.bots.baselines import Nearest
from botbench.bots.survivor import Survivor
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.sim.protocol import as_commands
from botbench.sim.world import World
from tests.bots.arena import episode, events

TOWER = {"LevelHeight": 3, "LevelBreadth": 4, "LevelWidth": 4, "NumPools": 4, "DamagePerSec": 4}


def lifetime(level, bot, seconds=300, lag=0.0):
    return episode(level, bot, seconds, lag=lag, until="died")[-1].time


@pytest.mark.parametrize("lag", [0, 0.1])
@pytest.mark.parametrize(("settings", "drain"), [({}, 5), ({"OneWay": 1}, 4), (TOWER, 4)])
def test_it_outlives_nearest(settings, drain, lag):
    levels = [make_level("maze", settings | {"DamagePerSec": drain}, seed) for seed in range(8)]
    ours = sum(lifetime(level, Survivor(), lag=lag) for level in levels)
    assert ours > 1.2 * sum(lifetime(level, Nearest(), lag=lag) for level in levels)


def test_it_rides_lifts_and_keeps_out_of_lava():
    runs = [episode(make_level("maze", TOWER, s), Survivor(), 200, until="died") for s in range(6)]
    floors = [{o.position[2] for o in seen if o.happened("picked_up")} for seen in runs]
    assert sum(len(used) > 1 for used in floors) >= 4
    for seen in runs:
        assert not events(seen, "fell") and not events(seen, "bumped")
        assert "lava" not in {event.cause for event in events(seen, "damaged")}


def test_it_stops_cutting_corners_once_it_has_met_a_wall():
    level = make_level("maze", {"CellBreadth": 128, "CellWidth": 128, "WallThickness": 512}, 1)
    seen = episode(level, Survivor(), 200)
    assert 0 < len(events(seen, "bumped")) <= 2
    assert not events(seen, "died")


def test_it_waits_for_its_only_medkit():
    level = make_level("maze", {"NumHealthPacks": 1, "DamagePerSec": 1})
    times = [event.time for event in events(episode(level, Survivor(), 130), "picked_up")]
    assert times[1:4] == pytest.approx([times[0] + 30 * n for n in (1, 2, 3)])


def test_two_of_them_share_the_medkits_without_getting_stuck():
    level = make_level("maze", {"NumHealthPacks": 30, "NumPlayerStarts": 2, "DamagePerSec": 3})
    world = World(level)
    rivals = [(Survivor(), world.join(name)) for name in "ab"]
    for bot, _ in rivals:
        bot.start(known_map(level), 0)
    while world.time < 120:
        for bot, player in rivals:
            for command in as_commands(bot.act(player.observe())):
                player.command(command)
        world.step()
    assert [player.deaths for _, player in rivals] == [0, 0]


def test_it_goes_on_after_a_death_and_repeats_exactly():
    level = make_level("maze", {"DamagePerSec": 9, "NumMiniHealthPacks": 5, "NumWeapons": 5})
    first, second = (episode(level, Survivor(), 150) for _ in range(2))
    assert events(first, "picked_up")[-1].time > events(first, "died")[1].time
    assert [o.position for o in first] == [o.position for o in second]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("lava", {}),
        ("lava", {"NumHealthPacks": 5, "DamagePerSec": 1}),
        ("maze", {"DamagePerSec": 0}),
    ],
)
def test_it_stands_still_where_walking_gains_nothing(kind, settings):
    seen = episode(make_level(kind, settings), Survivor(), 20)
    assert len({o.position for o in seen}) == 1


@pytest.mark.parametrize("kind", ["water", "flood"])
def test_it_captures_flags(kind):
    seen = episode(make_level(kind, solver=None), Survivor(), 600, until="captured")
    assert events(seen, "captured") and not events(seen, "died")


class StaysPut:
    kinds = ("survival",)

    def solve(self, problem, deadline, seed):
        return Answer("feasible", [])


@pytest.mark.parametrize(
    ("solver", "collects"), [(StaysPut, False), ("beam", True), ("greedy", True)]
)
def test_its_plans_come_from_the_solver_if_that_takes_survival(solver, collects):
    with Planner(solver, budget=30, work=10**6) as planner:
        seen = episode(make_level("maze", {"DamagePerSec": 4}), Survivor(planner), 20)
    assert bool(events(seen, "picked_up")) == collects
