from math import cos, dist, radians, sin

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botbench.core.rules import RUN_UP, turn_loss
from botbench.generators.catalog import make_level
from botbench.sim.protocol import Jump, Move, Stop
from botbench.sim.world import World
from tests.sim.levels import play, room, times

FAR = Move((5900, 500, 0))


def running(level):
    """At full speed along x, with half a second gone."""
    return play(level, FAR, seconds=0.5)


def on_ice(friction):
    return room(
        [(0, 0, 0)], room=(-9000, -9000, 0, 9000, 9000, 900), physics={"ground_friction": friction}
    )


def flight(level, jump):
    """The height and length of a running jump."""
    player = running(level)
    start, heights = player.position[0], []
    player.command(jump)
    while not heights or not player.on_ground:
        player.world.step(0.001)
        heights.append(player.position[2])
    return max(heights), player.position[0] - start


def test_from_rest_it_reaches_440_in_215_ms_over_47_units():
    player = play(room(), FAR, seconds=0.1)
    assert player.velocity == pytest.approx((204.8, 0, 0))
    player.world.run_until(0.215)
    assert player.velocity == (440, 0, 0)
    assert player.position[0] - 100 == pytest.approx(47.3, abs=0.05)


def test_it_swings_round_the_first_point_and_halts_on_the_second():
    player = play(room(), Move((540, 500, 0), (540, 900, 0)), seconds=1.5)
    assert 545 < player.position[0] < 565
    assert dist(player.velocity, (0, 0, 0)) == pytest.approx(440)
    player.world.step(2)
    assert (player.position, player.velocity) == ((540, 900, 0), (0, 0, 0))


@pytest.mark.parametrize(("friction", "slide"), [(8, 27), (2, 107.5), (0, 2200)])
def test_after_a_stop_friction_brakes(friction, slide):
    player = play(on_ice(friction), Move((5000, 0, 0)), seconds=1)
    start = player.position[0]
    player.command(Stop())
    player.world.step(5)
    assert player.position[0] - start == pytest.approx(slide, rel=0.01)


@pytest.mark.parametrize("friction", [1, 4, 8, 16])
@pytest.mark.parametrize("degrees", [30, 90, 135, 180])
def test_a_turn_loses_what_the_rule_says(degrees, friction):
    heading = np.array([cos(radians(degrees)), sin(radians(degrees)), 0])
    corner = np.array([1000, 0, 0])
    player = play(on_ice(friction), Move(corner, corner + 3000 * heading), seconds=8)
    lost = 440 * 8 - RUN_UP - 1000 - (player.position - corner) @ heading
    assert turn_loss(degrees, friction) - 25 < max(lost, 0) <= turn_loss(degrees, friction) + 0.5


@pytest.mark.parametrize("friction", [0, 0.5, 8, 100])
def test_it_comes_to_rest_on_any_point_from_any_run(friction):
    random, player = np.random.default_rng(0), play(on_ice(friction))
    for scale in np.geomspace(0.01, 300, 300):
        player.spawn()
        player.command(Move((5000, 0, 0)))
        player.world.step(random.uniform(0, 0.3))
        first, then = player.position + random.normal(0, scale, (2, 3)) * (1, 1, 0)
        player.command(Move(first, then) if random.random() < 0.5 else Move(then))
        player.world.step(8)
        assert (player.position, player.velocity) == (tuple(then), (0, 0, 0))


def test_a_standing_jump_has_only_the_air_control():
    player = play(room(), FAR, Jump(), seconds=0.5)
    assert player.velocity[0] == pytest.approx(0.35 * 2048 * 0.5)


@pytest.mark.parametrize(
    ("gravity", "jump", "height", "length"),
    [
        (950, Jump(), 61, 315),
        (950, Jump(double=True), 142, 653),
        (5000, Jump(), 11.6, 60),
        (950, Jump(force=170), 15.2, 157),
        (950, Jump(double=True, force=300), 47.4, 278),
    ],
)
def test_jumps_match_the_computed_figures(gravity, jump, height, length):
    assert flight(room(gravity=(0, 0, -gravity)), jump) == pytest.approx((height, length), rel=0.01)


def test_a_late_second_jump_is_a_second_hop():
    player = play(room(gravity=(0, 0, -5000)), Jump(double=True), seconds=1)
    assert times(player, "landed") == pytest.approx([0.136, 0.666], abs=1e-4)


def test_a_jump_in_the_air_is_ignored_and_stop_waits_for_the_landing():
    player = running(room())
    start = player.position[0]
    player.command(Jump())
    player.world.step(0.3)
    player.command(Jump())
    player.command(Stop())
    player.world.step(2)
    assert player.position == pytest.approx((start + 315 + 27, 500, 0), abs=0.5)


def test_sideways_gravity_pulls_only_in_the_air():
    player = play(room(gravity=(500, 0, -950)), seconds=1)
    assert player.position == (100, 500, 0)
    player.command(Jump())
    player.world.step(0.7)
    assert player.position[0] - 100 == pytest.approx(250 * 0.7**2, rel=0.001)


def test_upward_gravity_pins_a_jumper_to_the_ceiling():
    assert play(room(gravity=(0, 0, 950)), Jump(), seconds=60).position == (100, 500, 4000 - 88)


def test_a_ceiling_cuts_a_jump_short():
    assert flight(room(room=(0, 0, 0, 6000, 1000, 118)), Jump())[0] == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize(("height", "x"), [(35, 2000), (36, 975)])
def test_steps_up_35_units_and_no_more(height, x):
    level = room(solids=[(1000, 0, 0, 1200, 1000, height)])
    assert play(level, Move((2000, 500, 0)), seconds=6).position == pytest.approx((x, 500, 0))


def test_slides_along_a_wall_and_round_its_corner():
    level = room(solids=[(500, 0, 0, 600, 700, 500)])
    player = play(level, Move((900, 950, 0)), seconds=5)
    assert player.position == (900, 950, 0)
    assert times(player, "bumped")


@pytest.mark.parametrize(("x", "z"), [(224.9, 100), (225.1, 0)])
def test_stands_on_an_edge_with_its_radius(x, z):
    level = room([(100, 500, 100)], islands=[(0, 400, 0, 200, 600, 100)])
    player = play(level, Move((x, 500, 0)), seconds=3)
    assert player.position[2] == z
    assert len(times(player, "fell")) == (z == 0)


@pytest.mark.parametrize(
    ("height", "limit", "damage"), [(700, 2500, 0), (3000, 2500, 98), (3000, 1500, 25)]
)
def test_a_hard_landing_hurts_up_to_terminal_velocity(height, limit, damage):
    level = room([(100, 500, height)], physics={"terminal_velocity": limit})
    assert play(level, seconds=4).health == 100 - damage


LEVELS = {
    "maze": {"LevelBreadth": 3, "LevelWidth": 3, "LevelHeight": 2, "NumHealthPacks": 2},
    "lava": {"GravityZ": -950, "LevelBreadth": 900, "LevelWidth": 900},
}


def thrash(level, seed, pieces):
    """The positions of a player under random orders, with each step cut into pieces."""
    random = np.random.default_rng(seed)
    world = World(level, seed)
    player = world.join()
    for _ in range(120):
        if random.random() < 0.4:
            player.command(Move(player.position + random.normal(0, 600, 3)))
        if random.random() < 0.2:
            player.command(Jump(random.random() < 0.5, random.random()))
        for _ in range(pieces):
            world.step(0.25 / pieces)
        yield player.position


@pytest.mark.parametrize("kind", LEVELS)
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), pieces=st.sampled_from([1, 5]))
def test_no_orders_take_a_body_into_a_solid_or_out_of_the_room(kind, seed, pieces):
    level = make_level(kind, LEVELS[kind], seed).model_copy(update={"lifts": ()})
    solids = np.vstack([level.solids, level.islands])
    for x, y, z in thrash(level, seed, pieces):
        assert (np.array([x - 24.9, y - 24.9, z]) >= level.room[:3]).all()
        assert (np.array([x + 24.9, y + 24.9, z + 87.9]) <= level.room[3:]).all()
        beside = solids[(solids[:, 2] < z + 87.9) & (solids[:, 5] > z + 0.1)]
        nearest = np.clip((x, y), beside[:, :2], beside[:, 3:5])
        assert (np.hypot(*(nearest - (x, y)).T) > 24.9).all()


def test_the_length_of_a_step_does_not_change_free_motion():
    level = room([(3000, 3000, 0)], room=(-20000, -20000, 0, 20000, 20000, 900))
    assert max(map(dist, thrash(level, 1, 1), thrash(level, 1, 5))) < 0.01
