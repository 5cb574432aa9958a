import hashlib
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.errors import InputError
from botbench.formats.levels import level_text, load_level, save_level
from botbench.generators.catalog import make_level
from tests.generators.soundness import assert_sound, overlaps


def maze(seed=0, **settings):
    return make_level("maze", settings, seed)


@given(
    st.fixed_dictionaries(
        {
            "LevelBreadth": st.integers(1, 6),
            "LevelWidth": st.integers(3, 6),
            "LevelHeight": st.integers(1, 4),
            "CellBreadth": st.integers(256, 900),
            "CellWidth": st.integers(256, 900),
            "CellHeight": st.integers(128, 400),
            "WallHeight": st.none() | st.integers(1, 500),
            "WallThickness": st.integers(1, 200),
            "Connectivity": st.floats(0, 1),
            "OneWay": st.floats(0, 1),
            "NumPools": st.integers(0, 9),
        }
    ),
    st.integers(0, 99),
)
def test_every_maze_is_connected_and_walkable(settings, seed):
    assert_sound(maze(seed, **settings))


@pytest.mark.parametrize("connectivity", [0, 0.5, 1])
def test_walls_stand_exactly_where_no_edge_runs(connectivity):
    level = maze(Connectivity=connectivity)
    points, linked = level.nav.points, set(map(tuple, level.nav.edges[:, :2].tolist()))
    pairs = np.argwhere(np.linalg.norm(points[:, None] - points, axis=2) == 640)
    middles = points[pairs].mean(axis=1)
    walled = overlaps(middles, middles + 1, level.solids).any(axis=1)
    assert walled.tolist() == [tuple(pair) not in linked for pair in pairs.tolist()]
    assert overlaps(level.solids[:, :3], level.solids[:, 3:], level.solids).sum() == len(
        level.solids
    )


@pytest.mark.parametrize("connectivity", [0, 0.3, 1])
def test_connectivity_runs_from_a_tree_to_no_walls(connectivity):
    level = maze(LevelBreadth=60, LevelWidth=60, Connectivity=connectivity)
    loops = len(level.nav.edges) // 2 - (60 * 60 - 1)
    assert loops == pytest.approx(connectivity * 59 * 59, rel=0.1 if connectivity < 1 else 0)


@pytest.mark.parametrize("share", [0.25, 1])
def test_one_way_takes_its_share_of_the_loops_and_changes_nothing_else(share):
    plain, directed = maze(), maze(OneWay=share)
    loops = len(plain.nav.edges) // 2 - 99
    assert len(plain.nav.edges) - len(directed.nav.edges) == round(share * loops)
    assert np.array_equal(plain.solids, directed.solids)
    assert plain.items == directed.items


def test_each_hundred_cells_get_a_lift_to_the_next_floor():
    level = maze(LevelBreadth=20, LevelWidth=15, LevelHeight=3)
    rises = [level.nav.points[node, 2] for lift in level.lifts for node in lift.nodes[:-1]]
    assert Counter(rises) == {0: 3, 320: 3}
    assert_sound(level)


def test_stacked_lifts_are_one_and_their_shafts_are_clear():
    level = maze(LevelBreadth=1, LevelWidth=3, LevelHeight=12)
    assert max(len(lift.nodes) for lift in level.lifts) > 2
    shafts = np.array([lift.platform for lift in level.lifts])
    shafts[:, 2] = shafts[:, 5]
    shafts[:, 5] = [level.nav.points[lift.nodes[-1], 2] + 100 for lift in level.lifts]
    assert not overlaps(shafts[:, :3], shafts[:, 3:], level.solids).any()
    assert overlaps(shafts[:, :3], shafts[:, 3:], shafts).sum() == len(shafts)


def test_a_cell_holds_one_object():
    counts = {"NumWeapons": 3, "NumShields": 2, "NumAmmo": 4, "NumMiniHealthPacks": 5}
    level = maze(LevelHeight=2, NumPlayerStarts=6, NumPools=168, **counts)
    spots = [level.nav.points[start.node] for start in level.starts]
    spots += [item.position for item in level.items]
    spots += [pool.boxes[0].reshape(2, 3).mean(axis=0) for pool in level.volumes]
    spots += [level.nav.points[node] for lift in level.lifts for node in lift.nodes]
    assert len(np.unique(np.array(spots) // (640, 640, 320), axis=0)) == len(spots) == 200
    assert {(pool.liquid, pool.damage) for pool in level.volumes} == {
        ("water", 0),
        ("acid", 10),
        ("lava", 40),
    }


def test_important_objects_come_first_when_cells_run_out():
    level = maze(LevelBreadth=7, LevelWidth=2, NumPlayerStarts=3, NumWeapons=5, NumPools=5)
    assert len(level.starts) == 3
    assert Counter(item.kind for item in level.items) == {"health_pack": 10, "weapon": 1}
    assert not level.volumes


def test_physics_and_lights_follow_the_parameters():
    level = maze(GravityX=5, GravityZ=-100, DamagePerSec=6, LightHue=30, LevelHeight=2)
    assert (level.physics.gravity, level.physics.drain) == ((5, 0, -100), 6)
    assert (level.lights.hue, len(level.lights.positions)) == (30, 200)


@pytest.mark.parametrize("kind", ["maze", "lava"])
def test_a_saved_level_holds_all_that_makes_it(kind, tmp_path):
    level = make_level(kind, {"NumWeapons": 2}, 7)
    save_level(level, tmp_path / "level.json")
    loaded = load_level(tmp_path / "level.json")
    assert level_text(make_level(kind, loaded.parameters, loaded.seed)) == level_text(level)
    assert make_level(kind, {"NumWeapons": 2}, 8).items != level.items


@pytest.mark.parametrize(
    ("kind", "settings", "digest"),
    [("maze", {"LevelHeight": 2, "OneWay": 0.5}, "df518d08ec"), ("lava", {}, "0ae89a32a8")],
)
def test_levels_change_only_with_the_generator_version(kind, settings, digest):
    level = make_level(kind, settings, 1)
    tables = [level.solids, level.islands, level.nav.edges, [item.node for item in level.items]]
    text = repr([np.asarray(table).tolist() for table in tables])
    assert (level.generator_version, hashlib.sha256(text.encode()).hexdigest()[:10]) == (2, digest)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"LevelBreadth": 100_000, "LevelWidth": 100_000}, "more than the limit of 300,000"),
        ({"LevelBreadth": 1, "LevelWidth": 1, "LevelHeight": 2}, "no cell for a player start"),
        ({"CellWidth": 128, "LevelHeight": 2}, "at least 256 to hold a lift"),
        ({"NumPlayerStarts": 0}, "NumPlayerStarts = 0: must be"),
        ({"Layout": "missing.map"}, "missing.map: No such file"),
    ],
)
def test_impossible_mazes_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        maze(**settings)
