import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botbench.core.errors import InputError
from botbench.core.level import Volume
from botbench.ut2004.t3d import export_t3d
from botbench.ut2004.t3d.template import BUILT_IN
from tests.ut2004.levels import KINDS, sample_level
from tests.ut2004.t3d_reader import area_vector, is_solid, read_actors, winding_number

STANDING = re.compile(
    r"PathNode|PlayerStart|Lift(Exit|Center)|.*(FlagBase|Charger|Base|Pack|Pickup)"
)


def exported(level, folder):
    export_t3d(level, folder / "map.t3d")
    return (folder / "map.t3d").read_bytes().decode("ascii")


@pytest.fixture(scope="module", params=KINDS)
def export(request, tmp_path_factory):
    level = sample_level(request.param)
    text = exported(level, tmp_path_factory.mktemp("export"))
    return level, text, read_actors(text)


def of_kind(actors, *kinds):
    return [actor for actor in actors if actor.kind in kinds]


def test_the_file_begins_and_ends_as_the_editor_expects(export):
    level, text, actors = export
    assert text.startswith("Begin Map\r\nBegin Actor Class=LevelInfo Name=LevelInfo0\r\n")
    assert text.endswith("End Actor\r\nBegin Surface\r\nEnd Surface\r\nEnd Map\r\n")
    assert text.count("\n") == text.count("\r\n")
    assert actors[1].kind == "Brush" and "CsgOper" not in actors[1].properties
    assert ("CTF" in actors[0].properties["DefaultGameType"]) == bool(level.flags)


def test_names_are_unique_and_references_resolve(export):
    _, text, actors = export
    names = [actor.name for actor in actors] + [actor.model for actor in actors if actor.model]
    assert len({name.lower() for name in names}) == len(names)
    assert set(re.findall(r"'myLevel\.(\w+)'", text)) <= set(names)
    assert set(re.findall(r'(?:Paths\(\d\)|LiftTag)="(\w+)"', text)) <= set(names)


def test_polygons_are_wound_along_their_normals(export):
    assert_wound(export[2])


def assert_wound(actors):
    for polygon in (polygon for actor in actors for polygon in actor.polygons):
        a, b, c = np.array(polygon["Vertex"][:3])
        cross = np.cross(b - a, c - a)
        assert cross @ polygon["Normal"][0] / np.linalg.norm(cross) > 0.999


def test_brushes_are_closed_and_face_outward(export):
    for actor in export[2]:
        if actor.polygons and not actor.is_sheet:
            assert np.allclose(sum(map(area_vector, actor.faces)), 0, atol=1e-3)
            assert winding_number(actor, actor.location + 0.01) == pytest.approx(1)
            assert winding_number(actor, actor.bounds[3:] + 7) == pytest.approx(0, abs=1e-9)


def test_everything_stands_in_open_space_above_a_floor(export):
    level, _, actors = export
    standing = [actor for actor in actors if STANDING.fullmatch(actor.kind)]
    assert len(standing) >= len(level.nav.points) - len(level.lifts) * len(level.floors)
    # A lift's centre stands on its platform, which may rest in a hole.
    places = np.array([actor.location for actor in standing if actor.kind != "LiftCenter"])
    depths = np.arange(-40, 82) + 0.5
    column = places[:, None, :] - depths[None, :, None] * [0, 0, 1]
    solid = is_solid(actors, column.reshape(-1, 3)).reshape(len(places), -1)
    assert not solid[:, depths < 0].any()
    assert solid[:, depths > 0].any(axis=1).all()
    others = [actor.location for actor in of_kind(actors, "Light", "LiftCenter", "ZoneInfo")]
    assert not is_solid(actors, np.array(others)).any()


def test_every_part_of_the_level_is_there(export):
    level, _, actors = export
    count = Counter(actor.kind for actor in actors)
    assert count["Light"] == len(level.lights.positions) > 0
    assert count["PlayerStart"] == len(level.starts)
    assert count["xRedFlagBase"] + count["xBlueFlagBase"] == len(level.flags)
    assert count["Mover"] == count["LiftCenter"] == len(level.lifts)
    assert count["LiftExit"] == sum(len(lift.nodes) for lift in level.lifts)
    assert count["HealthCharger"] == sum(item.kind == "health_pack" for item in level.items)
    liquids = of_kind(actors, "WaterVolume", "LavaVolume")
    assert [float(actor.properties["DamagePerSec"]) for actor in liquids] == [
        volume.damage for volume in level.volumes
    ]
    surfaces = {actor.bounds[2] for actor in actors if actor.is_sheet}
    assert surfaces == {top for volume in level.volumes for top in volume.boxes[:, 5]}
    [physics] = of_kind(actors, "PhysicsVolume")
    assert physics.bounds.tolist() == list(level.room)
    assert float(physics.properties["DamagePerSec"]) == level.physics.drain
    for actor in (physics, *liquids):
        assert f"Z={level.physics.gravity[2]:.6f}" in actor.properties["Gravity"]


def test_lines_have_the_forms_of_a_real_export(export, data):
    def forms(text):
        shapes = (re.sub(r"(Class|Name|Texture)=[\w.]+| Link=\d+", "", line) for line in text)
        geometry = (line for line in shapes if re.match(r"\s*(Begin|End|\w+ +[+-])", line))
        return {re.sub(r"\d", "0", line).replace("-", "+").rstrip() for line in geometry}

    real = (data / "ut2004/DM-Deck17-excerpt.t3d").read_text()
    assert_wound(read_actors(real))
    assert forms(export[1].splitlines()) <= forms(real.splitlines())
    for place in re.findall(r"Location=(.*)\r", export[1]):
        assert re.fullmatch(r"\(X=-?\d+\.\d{6},Y=-?\d+\.\d{6},Z=-?\d+\.\d{6}\)", place)


def test_the_sample_levels_use_the_whole_library(tmp_path):
    text = "".join(exported(sample_level(kind), tmp_path) for kind in KINDS)
    used = {actor.name.rstrip("0123456789") for actor in read_actors(text)}
    library = {file.stem for file in BUILT_IN.iterdir()}
    assert used | {"SuperShieldPack"} == library and len(library) >= 25
    assert "Class=SuperShieldCharger" in text


boxes = st.tuples(*[st.integers(0, 3)] * 3, *[st.integers(1, 3)] * 3).map(
    lambda box: [10.0 * low for low in box[:3]] + [10.0 * sum(box[i::3]) for i in range(3)]
)


@settings(max_examples=15)
@given(st.lists(boxes, min_size=1, max_size=4))
def test_boxes_that_touch_or_overlap_become_one_body(tmp_path, parts):
    volume = Volume(liquid="acid", damage=3, boxes=parts)
    level = sample_level("water").model_copy(update={"volumes": (volume,)})
    [actor] = of_kind(read_actors(exported(level, tmp_path)), "WaterVolume")
    cells = np.stack(np.meshgrid(*[np.arange(5, 60, 10)] * 3), -1).reshape(-1, 1, 3)
    inside = ((cells > volume.boxes[:, :3]) & (cells < volume.boxes[:, 3:])).all(2).any(1)
    enclosed = sum(face[0] @ area_vector(face) for face in actor.faces) / 3
    assert enclosed == pytest.approx(1000 * inside.sum())
    grid = np.pad(inside.reshape(6, 6, 6), 1)
    outer_area = 100 * sum(np.diff(grid, axis=axis).sum() for axis in range(3))
    assert sum(np.linalg.norm(area_vector(face)) for face in actor.faces) == outer_area


def test_links_that_the_editor_would_get_wrong_are_spelt_out(tmp_path):
    assert "ForcedPaths(0)" in exported(sample_level("lava"), tmp_path)
    level = sample_level("maze", LevelHeight=1, OneWay=1, Connectivity=0.5)
    pairs = {(start, end) for start, end, _ in level.nav.edges.tolist()}
    one_way = sum((end, start) not in pairs for start, end in pairs)
    assert exported(level, tmp_path).count("ProscribedPaths") == one_way > 0


def test_long_edges_get_nodes_between_their_ends(tmp_path):
    level = sample_level("maze", LevelHeight=1, CellBreadth=2000, CellWidth=2000)
    nodes = of_kind(read_actors(exported(level, tmp_path)), "PathNode", "PlayerStart")
    assert len(nodes) == len(level.nav.points) + len(level.nav.edges) // 2


def test_an_item_variant_cannot_inject_text(tmp_path):
    level = sample_level("water")
    item = level.items[0].model_copy(update={"variant": "x'\nEnd Actor"})
    with pytest.raises(InputError, match="not the name of a game class"):
        exported(level.model_copy(update={"items": (item,)}), tmp_path)
    assert not list(tmp_path.iterdir())
