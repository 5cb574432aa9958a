import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.errors import InputError
from botbench.formats.levels import level_text
from botbench.formats.moving_ai import read_map
from botbench.generators.catalog import make_level
from tests.generators.soundness import assert_sound

MAP = "type octile\nheight 3\nwidth 5\nmap\n.@..G\n@T.W.\n.@S..\n"
LARGEST_REGION = [[0, 0, 1, 1, 1], [0, 0, 1, 0, 1], [0, 0, 1, 1, 1]]


@pytest.fixture
def saved(tmp_path):
    def write(text):
        path = tmp_path / "malá mapa.map"
        path.write_bytes(text.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        "\ufeff" + MAP.replace("\n", "\r\n"),
        MAP.upper().rstrip(),
        MAP.replace(" ", "\t").replace("\n", " \n\n"),
        MAP.replace("height 3\nwidth 5", "width 5\nheight 3"),
        MAP.removeprefix("type octile\n"),
    ],
)
def test_only_the_largest_region_stays_open(saved, text):
    assert np.array_equal(read_map(saved(text)).T, LARGEST_REGION)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP[:-6], "2 rows, but the height is 3"),
        (MAP + ".....", "4 rows, but the height is 3"),
        (MAP[:-3], "line 7: 3 cells, but the width is 5"),
        (MAP.replace("W", "?"), "line 6, column 4: unknown terrain '\\?'"),
        (MAP.replace("5", "50000"), "line 3: width must be from 1 to 2048"),
        (MAP.replace("width 5", "height 3"), "line 3: expected type, height and width once"),
        ("", "not a Moving AI map"),
        ("height 1\nwidth 1\nmap\n@", "the map has no open ground"),
        ("height 600\nwidth 600\nmap\n" + ("." * 600 + "\n") * 600, "360,000 cells is more"),
    ],
    ids=range(9),
)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(InputError, match=f"mapa.map: {message}"):
        make_level("maze", {"Layout": saved(text)})


def test_a_layout_lies_beside_its_ini_file_and_leaves_no_path_in_the_level(saved, tmp_path):
    path = saved(MAP)
    (tmp_path / "ini").mkdir()
    ini = tmp_path / "ini" / "a.ini"
    ini.write_text(f"Layout = ..\\{path.name}  # the walls", encoding="utf-8")
    level = make_level("maze", configs=[ini])
    assert len(level.nav.points) == 8
    assert level.parameters["Layout"] == path.name
    assert level_text(level) == level_text(make_level("maze", {"Layout": path}))
    assert_sound(level)


@pytest.mark.parametrize(("name", "cells"), [("maze-32-32-2", 666), ("den312d", 2445)])
def test_published_maps(data, name, cells):
    level = make_level("maze", {"Layout": data / "movingai" / f"{name}.map", "OneWay": 1})
    assert len(level.nav.points) == cells
    assert_sound(level)


@given(st.integers(0, len(MAP)), st.integers(0, 4), st.text(max_size=3))
def test_any_damage_gives_a_map_or_an_input_error(saved, place, cut, inserted):
    with contextlib.suppress(InputError):
        assert read_map(saved(MAP[:place] + inserted + MAP[place + cut :])).any()
