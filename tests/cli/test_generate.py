import json

from botbench import load_level


def test_files_then_assignments_make_a_batch(cli, tmp_path):
    (tmp_path / "a b.ini").write_text("NumHealthPacks = 3\nNumPools = 2\n")
    settings = ["--config", "a b.ini", "--set", "numhealthpacks=4"]
    done = cli("generate", "maze", *settings, "--seed", 7, "-n", 2, "--out", "é.json", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["seed"], line["medkits"]) for line in lines] == [(7, 4), (8, 4)]
    assert len(load_level(tmp_path / lines[1]["file"]).volumes) == 2


def test_a_picture_in_a_new_folder(cli, tmp_path):
    done = cli("generate", "lava", "--out", "v1.0/", "--format", "png")
    assert "DM-LavaMap.png: lava, seed 0" in done.stdout
    assert (tmp_path / "v1.0" / "DM-LavaMap.png").read_bytes().startswith(b"\x89PNG")


def test_bad_input_is_one_line_and_leaves_no_file(cli, tmp_path):
    done = cli("generate", "maze", "--set", "LevelWidht=3", "--out", "a.json", status=2)
    assert done.stderr == "error: --set: unknown key 'LevelWidht'; did you mean LevelWidth?\n"
    assert not list(tmp_path.iterdir())
