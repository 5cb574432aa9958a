import pytest

from botbench import InputError, generate, load_level
from botbench.api.generate import generate_batch
from botbench.core.errors import Failure


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_batch_takes_consecutive_seeds(tmp_path):
    list(generate_batch("maze", seed=4, count=2, out=tmp_path / "my.level.JSON"))
    assert names(tmp_path) == ["my.level-4.JSON", "my.level-5.JSON"]
    assert load_level(tmp_path / "my.level-5.JSON").items == generate("maze", seed=5).items


def test_files_in_a_folder_take_the_games_names(tmp_path):
    generate("water", out=tmp_path, solver=None)
    list(generate_batch("lava", count=2, out=tmp_path, file_format="json"))
    assert names(tmp_path) == ["CTF-WaterMap.t3d", "DM-LavaMap-0.json", "DM-LavaMap-1.json"]
    assert (tmp_path / "CTF-WaterMap.t3d").read_text().startswith("Begin Map")


@pytest.mark.parametrize(
    ("kind", "settings", "note"),
    [
        ("maze", {"NumHealthPacks": 3}, "optimal plan of cost"),
        ("water", {}, "with 1 detour"),
        ("water", {"DamagePerSec": 50}, "no plan (unsolvable)"),
    ],
)
def test_a_picture_shows_the_plan(monkeypatch, tmp_path, kind, settings, note):
    drawn = []
    monkeypatch.setattr(
        "botbench.draw.level.draw_level", lambda *arguments: drawn.extend(arguments)
    )
    generate(kind, settings, out=tmp_path / "level.png")
    assert note in drawn[3]
    assert (drawn[2] is None) == note.startswith("no plan")


def test_a_solver_that_cannot_tour_is_reported(tmp_path):
    with pytest.raises(Failure, match=r"labels \(unsupported\)"):
        generate("maze", out=tmp_path / "level.png", solver="labels")
    assert not names(tmp_path)


@pytest.mark.parametrize(
    ("kind", "name", "options", "message"),
    [
        ("mazes", "a.json", {}, "did you mean maze"),
        ("maze", "a.txt", {}, "must end in .json, .t3d or .png"),
        ("maze", "a.json", {"file_format": "png"}, "does not match"),
        ("maze", "folder", {"file_format": "jsn"}, "did you mean json"),
        ("maze", "a.json", {"templates": "."}, "only when a .t3d file is written"),
        ("maze", "a.json", {"solver": "lables"}, "did you mean labels"),
        ("maze", "a.json", {"seed": -1}, "seed must be"),
        ("maze", "a.json", {"count": 0}, "number of levels"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, kind, name, options, message):
    with pytest.raises(InputError, match=message):
        list(generate_batch(kind, out=tmp_path / name, **{"count": 1} | options))
    assert not names(tmp_path)


def test_a_file_in_the_way_of_the_folder_is_named(tmp_path):
    (tmp_path / "maps").touch()
    with pytest.raises(InputError, match="maps is a file, not a folder"):
        generate("maze", out=tmp_path / "maps" / "deep" / "maze.json")


def test_a_seed_in_the_place_of_the_settings_is_named():
    with pytest.raises(InputError, match="the settings must be a dict"):
        generate("maze", 3)


def test_a_map_may_have_a_number_for_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "12").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    assert len(generate("maze", {"Layout": "12"}).nav.points) == 3
