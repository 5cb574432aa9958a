import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.rules import crossing_damage
from botbench.sim.protocol import Jump, Move, Respawn
from botbench.sim.world import World
from tests.sim.levels import medkit, play, room, times, water

FLAGS = {
    "points": [(100, 500, 0), (980, 500, 0)],
    "starts": [{"node": 0, "team": 0}, {"node": 1, "team": 1}],
    "flags": [{"node": 0, "team": 0}, {"node": 1, "team": 1}],
}
START = 440 / 2048 / 2
"""The time lost by starting from rest."""
RAID = Move((980, 500, 0), (100, 500, 0))
LIFT = {
    "points": [(100, 500, 0), (500, 500, 0), (500, 500, 300), (800, 500, 300)],
    "solids": [(600, 0, 250, 1500, 1000, 300)],
    "lifts": [{"platform": (400, 400, -16, 600, 600, 0), "nodes": (1, 2)}],
}


@given(length=st.integers(1, 4000).filter(lambda n: (n + 50) % 440), cut=st.floats(0.1, 0.9))
def test_a_crossing_costs_what_the_rule_says(length, cut):
    seam = 500 + cut * length
    halves = water((500, 0, 0, seam, 1000, 8), (seam, 0, 0, 500 + length, 1000, 8))
    player = play(room(volumes=[halves]), Move((5500, 500, 0)), seconds=13)
    assert 100 - player.health == crossing_damage(length + 50, 7)


def test_pain_comes_on_entry_and_then_each_second():
    level = room(volumes=[water((565, 0, 0, 2000, 1000, 8))])
    player = play(level, Move((1000, 500, 0)), seconds=3.5)
    assert times(player, "damaged") == pytest.approx([1 + START, 2 + START, 3 + START])
    assert player.volume == 0


def test_each_entry_and_each_volume_hurts():
    pools = [water((0, 0, 0, 900, 1000, 8)), water((0, 0, 0, 900, 1000, 8), damage=1)]
    player = play(room(volumes=pools), seconds=0.1)
    assert player.health == 92
    player.command(Jump())
    player.world.step(0.8)
    assert player.health == 84


def test_lava_kills_on_the_third_hit_and_the_bot_starts_again():
    lava = {"liquid": "lava", "damage": 40, "boxes": [(565, 0, 0, 2000, 1000, 8)]}
    player = play(room(volumes=[lava]), Move((1000, 500, 0)), seconds=4)
    assert [(e.kind, e.cause) for e in player.events[-2:]] == [("died", "lava"), ("spawned", "")]
    assert player.first_death == pytest.approx(3 + START)
    assert (player.position, player.health, player.deaths) == ((100, 500, 0), 100, 1)
    assert player.sample().distance == pytest.approx(900, abs=0.01)


def test_a_medkit_heals_up_to_100_and_returns_after_30_seconds():
    player = play(room(items=[medkit(597)], drain=2), Move((597, 500, 0)), seconds=32)
    pickups = [(e.time, e.amount) for e in player.events if e.kind == "picked_up"]
    assert pickups == [(pytest.approx(1 + START), 4), (pytest.approx(31 + START), 25)]
    assert not player.world.item_present(0)


def test_a_healthy_bot_leaves_a_medkit_but_takes_a_vial():
    level = room(items=[medkit(300), medkit(500, kind="mini_health_pack")])
    player = play(level, Move((900, 500, 0)), seconds=3)
    assert player.health == 105
    assert [player.world.item_present(item) for item in (0, 1)] == [True, False]


def test_bringing_the_flag_home_scores():
    player = play(room(**FLAGS), RAID, seconds=2)
    assert player.observe().has_flag
    player.world.step(2.5)
    assert (player.captures, player.world.team_scores) == (1, [1, 0])
    assert player.world.flag(1).state == "home"


def test_no_capture_until_the_own_flag_is_back():
    red = play(room(**FLAGS), RAID)
    world = red.world
    blue = world.join("blue", team=1)
    blue.command(Move((100, 500, 0), (500, 900, 0)))
    for _ in range(20):
        world.step()
    world.leave(blue)
    assert world.flag(0) == ("dropped", (500, 900, 0))
    world.step(24)
    assert red.captures == 0
    world.step(1)
    world.step()
    assert red.captures == 1


def test_a_flag_dropped_in_water_goes_home_at_once():
    player = play(room(**FLAGS, volumes=[water((300, 0, 0, 800, 1000, 8))]), RAID, seconds=3)
    assert player.world.flag(1).state == "held"
    player.command(Respawn())
    assert (player.world.flag(1).state, player.deaths) == ("home", 0)


def test_a_lift_carries_a_bot_that_halts_on_it_and_returns():
    player = play(room(**LIFT), Move((500, 500, 0)), seconds=2.5)
    assert player.position == (500, 500, 300)
    player.command(Move((900, 500, 300)))
    player.world.step(10)
    assert (player.position[2], player.world.lift_spots()[0, 2]) == (300, 0)
    assert not times(player, "fell")


def test_running_over_a_lift_leaves_it_and_waiting_upstairs_calls_it():
    player = play(room(**LIFT), Move((900, 500, 0)), seconds=2)
    assert player.world.lift_spots()[0, 2] == 0
    player.spawn((660, 500, 300))
    player.world.step(1.5)
    assert player.observe().view.lifts == {0: 300}


def test_the_view_has_a_range_a_cone_and_no_way_through_walls():
    spots = [(2000, 500), (5900, 500), (100, 500), (500, 500), (2000, 900)]
    level = room(
        [(700, 500, 0)],
        items=[medkit(*spot) for spot in spots],
        solids=[(1500, 600, 0, 1550, 1000, 300)],
    )
    player = play(level)
    player.world.join("other").spawn((1200, 500, 0))
    view = player.observe().view
    assert view.items == {0: True, 3: True}
    assert [bot.name for bot in view.bots] == ["other"]


def test_without_auto_respawn_the_dead_wait():
    world = World(room(drain=60))
    player = world.join(auto_respawn=False)
    world.step(5)
    assert (player.alive, player.health, player.deaths) == (False, 0, 1)
    player.command(Respawn())
    assert (player.alive, player.health, player.deaths) == (True, 100, 1)


def test_a_reset_world_plays_like_a_new_one():
    player = play(room(**FLAGS, items=[medkit(500)], drain=3), RAID, seconds=3)
    first = player.sample(), player.observe()[:-1]
    player.world.reset()
    player.command(RAID)
    player.world.step(3)
    assert (player.sample(), player.observe()[:-1]) == first


def test_the_game_reports_its_events_with_their_places():
    level = room(**FLAGS, items=[medkit(300, kind="mini_health_pack")])
    player, events = play(level, RAID), []
    world = player.world
    world.on_event = lambda whose, event: events.append(event)
    world.step(5)
    player.command(Move((980, 500, 0), (700, 500, 0)))
    world.step(5)
    player.command(Respawn())
    world.step(30)
    assert [event[1:] for event in events[:7]] == [
        ("picked_up", (300, 500, 0), 0),
        ("took_flag", (980, 500, 0), 1),
        ("captured", (100, 500, 0), 1),
        ("took_flag", (980, 500, 0), 1),
        ("died", (700, 500, 0), "respawn"),
        ("flag_dropped", (700, 500, 0), 1),
        ("flag_returned", (980, 500, 0), 1),
    ]
    assert (events[0].until - events[0].time, events[6].time) == pytest.approx((30, 35))
