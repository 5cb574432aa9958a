import contextlib
import json
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.core.errors import InputError
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.formats.settings import read_settings
from botbench.generators.catalog import level_parameters
from botbench.generators.maze import MazeParameters

CLEAN = "LevelBreadth = 7\nConnectivity = 0.25\nGravityZ = -800.5\n"


@pytest.fixture
def ini(tmp_path):
    def write(content, name="môj level.ini"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.lower().rstrip(),
        CLEAN.replace(".", ","),
        CLEAN.replace("\n", "  # a = b\n"),
        CLEAN.replace("\n", "; note\n"),
        CLEAN.replace("\n", " // note\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace(" ", ""),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("= ", '= "').replace("\n", '" # quoted\n'),
        CLEAN.replace("7", "7.0").replace("0.25", ".25").replace("800.5", "8.005e2"),
        CLEAN.replace("0.25", "0,250").replace("800.5", "800.500"),
        "[Maze] ; section\n\n# LevelBreadth = 9\n  " + CLEAN,
    ],
)
def test_everyday_files_read_as_the_clean_one(ini, text):
    expected = MazeParameters(level_breadth=7, connectivity=0.25, gravity_z=-800.5)
    assert level_parameters("maze", configs=[ini(text)]) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("levelwidth = 4", "levelwidth is already set on line 1"),
        ("CellWidth = 1,024", "CellWidth = 1,024: ambiguous number; write 1024 or 1.0240"),
        ("TerminalVelocity = 2.500", "ambiguous number; write 2500 or 2.5$"),
        ("Conectivity = 1", "unknown key 'Conectivity'; did you mean Connectivity"),
        ("CellWidth = -1", "CellWidth = -1: must be greater than or equal to 128"),
        ("NumPools = 2.5", "NumPools = 2.5: must be a whole number"),
        ("NumPools =", "NumPools =: must be a whole number"),
        ("Connectivity = half", "Connectivity = half: must be a number"),
        ("GravityX = nan", "GravityX = nan: must be a finite number"),
        ("GravityZ = 950", "GravityZ = 950: must be less than or equal to -1"),
        ("GravityZ -950", "expected Key = Value"),
    ],
)
def test_a_fault_names_its_file_and_line(ini, line, message):
    with pytest.raises(InputError, match=f"môj level.ini, line 3: .*{message}"):
        level_parameters("maze", configs=[ini(f"LevelWidth = 3\n\n{line}\n")])


def test_later_sources_override_earlier_ones_in_any_spelling(ini):
    first = ini("LevelWidth = 2\nLevelBreadth = 2\nNumPools = 2\nNumAmmo = 2", "a.ini")
    second = ini("levelbreadth = 3\nNUMPOOLS = 3", "b.ini")
    found = level_parameters("maze", read_settings([first, second], ["NumPools=4"]))
    assert (found.level_width, found.level_breadth, found.num_pools) == (2, 3, 4)
    assert level_parameters("maze", {"numammo": 4, "NumAmmo": 5}, first).num_ammo == 5


def test_settings_travel_to_workers_with_their_places(ini):
    settings = read_settings([ini("NumPools = x")], ["OneWay=1"])
    assert json.loads(json.dumps(settings)) == {"NumPools": "x", "OneWay": "1"}
    with pytest.raises(InputError, match="line 1: NumPools"):
        level_parameters("maze", pickle.loads(pickle.dumps(settings)))


@pytest.mark.parametrize("kind", LEVEL_KINDS)
def test_one_file_serves_every_kind(ini, kind):
    shared = ini("GravityZ = -900\nDamagePerSec = 3.0\nLightHue = 9\nNumWeapons = 2")
    assert level_parameters(kind, configs=[shared]).gravity_z == -900


def test_a_count_that_would_do_nothing_is_refused_when_set_directly():
    with pytest.raises(InputError, match="--set: unknown key 'NumWeapons'"):
        level_parameters("water", read_settings([], ["NumWeapons=2"]))


def test_damage_drops_its_fraction_as_in_the_game():
    assert level_parameters("maze", {"DamagePerSec": "4,9"}).damage_per_sec == 4


@pytest.mark.parametrize("kind", ["maze", "lava", "water"])
def test_the_defaults_are_the_examples(kind, request):
    folder = request.config.rootpath / "examples" / "thesis"
    configs = [folder / "common.ini", folder / f"{kind}.ini"]
    assert level_parameters(kind, configs=configs).stored() == level_parameters(kind).stored()


@pytest.mark.parametrize("kind", ["maze", "lava", "water"])
def test_the_examples_explain_every_key_and_show_its_default(kind, request, ini):
    folder, shown = request.config.rootpath / "examples" / "thesis", {}
    for name in ("common", kind):
        text = (folder / f"{name}.ini").read_text()
        shown |= dict(re.findall(r"^(?:# )?(\w+) = (\S*) +# \w+\W+\w", text, re.MULTILINE))
    defaults = level_parameters(kind).stored()
    assert set(defaults) <= set(shown)
    lines = "\n".join(f"{key} = {value}" for key, value in shown.items())
    assert level_parameters(kind, configs=[ini(lines)]).stored() == defaults


@pytest.mark.parametrize("kind", LEVEL_KINDS)
def test_the_manual_lists_every_key(kind, request):
    page = (request.config.rootpath / "docs" / "parameters.md").read_text()
    assert [key for key in level_parameters(kind).stored() if f"`{key}`" not in page] == []


@pytest.mark.parametrize("kind", ["maze", "lava"])
def test_the_defaults_are_the_thesis_files(kind, data):
    names = ["UT2004MapsGenerator.ini", f"{kind.capitalize()}Generator.ini"]
    configs = [data / "thesis-ini" / name for name in names]
    assert level_parameters(kind, configs=configs) == level_parameters(kind)


KEYS = st.sampled_from(list(MazeParameters().stored())) | st.text(max_size=5)
VALUES = st.text("0123456789.,-+e #;\"'", max_size=8) | st.text(max_size=8) | st.floats().map(str)
LINES = st.tuples(KEYS, st.sampled_from(["=", " = ", ""]), VALUES).map("".join)


@given(st.lists(LINES, max_size=3).map("\n".join) | st.binary(max_size=40))
def test_any_file_gives_parameters_or_an_input_error(ini, content):
    with contextlib.suppress(InputError):
        assert isinstance(level_parameters("maze", configs=[ini(content)]), MazeParameters)
