from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.errors import InputError
from botbench.ut2004.t3d import export_t3d
from botbench.ut2004.t3d.template import Template
from tests.ut2004.levels import sample_level
from tests.ut2004.t3d_reader import read_actors

THESIS_LIGHT = """
Begin Actor Class=Light Name=%name%
    LightHue=%lightHue%
    LightSaturation=%lightSaturation%
    LightBrightness=%lightBrightness%
    LightRadius=%lightRadius%
    Level=LevelInfo'myLevel.LevelInfo0'
    Region=(Zone=LevelInfo'myLevel.LevelInfo0',iLeaf=-1)
    Tag="Light"
PhysicsVolume=DefaultPhysicsVolume'myLevel.DefaultPhysicsVolume0'
    Location=(X=%locationX%,Y=%locationY%,Z=%locationZ%)
End Actor

"""
MARKER = "Begin Actor Class=Marker Name=%name%\nLocation=(X=%locationX%)\nEnd Actor\n"


@pytest.fixture
def export(tmp_path):
    def run(files, level=None):
        folder = tmp_path / "šablóny mine"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / name).write_bytes(text.encode())
        export_t3d(level or sample_level("water"), tmp_path / "map.t3d", folder)
        return (tmp_path / "map.t3d").read_text()

    return run


def test_the_thesis_light_template_gives_the_thesis_light(export):
    level = sample_level("water")
    colour = {"hue": 51, "saturation": 204, "brightness": 99, "radius": 128}
    lights = type(level.lights)(positions=[[-16, -16, 16]], **colour)
    text = export({"Light.t3d": THESIS_LIGHT}, level.model_copy(update={"lights": lights}))
    assert (
        "Begin Actor Class=Light Name=Light0\n    LightHue=51\n    LightSaturation=204\n"
        "    LightBrightness=99.000000\n    LightRadius=128.000000\n"
    ) in text
    assert "Volume0'\n    Location=(X=-16.000000,Y=-16.000000,Z=16.000000)\nEnd Actor\n" in text
    assert "\nPhysicsVolume=" in text


def test_a_template_saved_by_notepad_reads_the_same(export, tmp_path):
    clean = export({"Light.t3d": THESIS_LIGHT})
    next(tmp_path.glob("*/Light.t3d")).unlink()
    saved = "\ufeff" + THESIS_LIGHT.replace("\n", " \r\n").replace("%lightHue%", "%LIGHTHUE%")
    assert export({"light.T3D.txt": saved}) == clean


def test_objects_can_be_added_replaced_by_variant_and_left_out(export):
    level = sample_level("maze")
    files = {"Torch.t3d": "%at PlayerStart%\n" + MARKER, "LinkGun.t3d": MARKER, "Light.t3d": ""}
    actors = {actor.name: actor for actor in read_actors(export(files, level))}
    for number in range(len(level.starts)):
        assert actors[f"Torch{number}"].location[0] == actors[f"PlayerStart{number}"].location[0]
    assert {actors["Weapon0"].kind, actors["Weapon1"].kind} == {"Marker", "xWeaponBase"}
    assert not any(actor.kind == "Light" for actor in actors.values())


def test_lists_nest_and_see_the_values_around_them():
    text = "%begin rows%\n%begin cells%\n%title% %row% %index% %cell% 5%%\n%end cells%\n%end rows%"
    values = {"title": "t", "rows": [{"row": True, "cells": [{"cell": 1}, {"cell": -0.0}]}]}
    assert list(Template(text, "x").render(values)) == ["t True 0 1 5%", "t True 1 0.000000 5%"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("Light.t3d", "\nA=%lightHeu%", r"Light.t3d, line 2: .*did you mean lighthue"),
        ("Light.t3d", "A=50%", "line 1: a lone %"),
        ("Wall.t3d", "%begin polygons%", "line 1: .* has no %end"),
        ("Wall.t3d", "%end polygons%", "does not match"),
        ("Wall.t3d", "%begin faces%\n%end faces%", "no list called faces"),
        ("Light.t3d", MARKER[:-10], "Begin Actor has no End Actor"),
        ("Light.t3d", MARKER.replace("%name%", "Fixed"), "needs Name=%name%"),
        ("Ligth.t3d", MARKER, "did you mean Light"),
        ("Torch.t3d", "%at PlayerStrat%", "did you mean PlayerStart"),
        ("Light1.t3d", "%at Light%", "the last no digit"),
        ("notes.md", "", "no templates here"),
    ],
)
def test_a_faulty_template_is_named_and_nothing_is_written(export, tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        export({name: text})
    assert [path.is_dir() for path in tmp_path.iterdir()] == [True]


words = ["%", "%%", "%a%", "%rows%", "%begin rows%", "%end rows%", "%at x%", "Begin A", "End A"]


@given(st.lists(st.sampled_from([*words, "\n", "\n", "\n"]) | st.text(max_size=3)))
def test_any_text_renders_or_is_refused(parts):
    with suppress(InputError):
        lines = Template("".join(parts), "x").render({"a": 1.0, "rows": [{"b": "c"}] * 2})
        assert not any("\n" in line for line in lines)
