import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from botbench.core.errors import InputError
from botbench.core.level import Travel
from botbench.generators.catalog import make_level


def lava(seed=0, **parameters):
    return make_level("lava", parameters, seed)


@settings(max_examples=40)
@given(st.integers(50, 400), st.integers(400, 3000), st.floats(100, 900), st.integers(0, 99))
def test_islands_keep_their_size_and_distance_inside_the_room(block, room, distance, seed):
    level = lava(seed, BlockBreadth=block, LevelBreadth=room, MinimumDistance=distance)
    low, high = level.islands[:, :3], level.islands[:, 3:]
    assert (high - low == (block, 150, 128)).all()
    assert (low >= 0).all()
    assert (high <= (room, 2048, 1024)).all()
    assert np.array_equal(level.nav.points[:, :2], (low + high)[:, :2] / 2)
    assert (pdist(level.nav.points) >= distance).all()


def test_the_thesis_room_holds_about_45_islands():
    assert 42 < np.mean([len(lava(seed).islands) for seed in range(30)]) < 48


def test_lava_covers_the_floor_to_three_quarters_of_an_island():
    (volume,) = lava(BlockHeight=200).volumes
    assert (volume.damage, volume.boxes.tolist()) == (40, [[0, 0, 0, 2048, 2048, 150]])


def test_the_nav_graph_gives_no_gravity_away():
    light, heavy = lava(GravityZ=-500), lava(GravityZ=-8000)
    assert np.array_equal(light.nav.edges, heavy.nav.edges)
    assert set(light.nav.edges[:, 2]) == {Travel.JUMP}
    assert len(light.nav.edges) == 2 * (pdist(light.nav.points) <= 3 * 216).sum()


def test_an_island_holds_one_object():
    level = lava(NumPlayerStarts=4, NumHealthPacks=999)
    assert len(level.starts) == 4
    nodes = [thing.node for thing in level.starts + level.items]
    assert sorted(nodes) == list(range(len(level.islands)))


def test_a_room_of_one_island():
    level = lava(LevelBreadth=150, LevelWidth=150)
    assert (len(level.islands), len(level.nav.edges), len(level.starts)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"MinimumDistance": 0.01, "LevelWidth": 10**7}, "MinimumDistance = 0.01 leaves room"),
        ({"MinimumDistance": 0}, "MinimumDistance = 0: must be"),
        ({"BlockWidth": 3000}, "does not fit"),
        ({"LevelHeight": 200}, "LevelHeight must exceed BlockHeight"),
    ],
)
def test_impossible_rooms_are_refused(parameters, message):
    with pytest.raises(InputError, match=message):
        lava(**parameters)


def test_a_room_narrower_than_a_bot_is_refused():
    with pytest.raises(InputError, match=r"LevelBreadth = 49: .* 50"):
        lava(LevelBreadth=49, BlockBreadth=10)
