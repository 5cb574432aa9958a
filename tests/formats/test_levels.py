import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import botbench
from botbench.formats.levels import level_from_document, level_text
from tests.formats.test_problems import JSON_VALUES

LEVEL = botbench.generate(
    "maze", {"LevelBreadth": 3, "LevelWidth": 3, "LevelHeight": 2, "NumPools": 1}
)
DOCUMENT = json.loads(level_text(LEVEL))


def test_a_saved_level_opens_whole(tmp_path):
    botbench.save_level(LEVEL, tmp_path / "level.json")
    assert botbench.load_level(tmp_path / "level.json") == LEVEL
    assert LEVEL.model_copy(update={"solids": LEVEL.solids + 1}) != LEVEL


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "newer"),
        ({"parameters": {"Slack": float("nan")}}, "parameters.Slack: .* a finite number"),
        ({"rooom": 1}, "did you mean room"),
        ({"starts": [{"node": 999}]}, r"starts\[0\]: there is no nav point 999"),
        ({"starts": [{"node": 10**30}]}, r"starts\[0\]"),
        ({"nav": DOCUMENT["nav"] | {"edges": [[0, 999, 0]]}}, r"nav.edges\[0\]"),
        ({"solids": [[0, 0, 0, 1, 1]]}, "solids: every row needs 6 numbers"),
        ({"solids": [[0, 0, 0, -1, 1, 1]]}, r"solids\[0\]: the low corner"),
        ({"flags": [{"node": 0, "team": 0}]}, "one for each team"),
        ({"floors": [320, 0]}, "floors: "),
        ({"floors": list(range(33))}, "floors: .* at most 32"),
        ({"room": [0, 0, 0, 2000, 40, 600]}, "room: too small for a bot"),
        ({"room": [0, 0, 0, 1000, 2000, 600]}, r"nav.points\[6\]: it lies outside the room"),
        ({"items": [{"kind": "ammo", "position": [9e3, 0, 0], "node": 0}]}, r"items\[0\]: it lies"),
        ({"lifts": [DOCUMENT["lifts"][0] | {"nodes": [19, 18]}]}, r"lifts\[0\]: each of its nodes"),
        ({"physics": {"gravity": [0, 0, -1e-300]}}, "physics: the vertical gravity"),
    ],
)
def test_bad_levels_name_the_place_and_cause(change, cause):
    with pytest.raises(botbench.InputError, match=cause):
        level_from_document(DOCUMENT | change)


@given(st.sampled_from(list(DOCUMENT)), JSON_VALUES)
def test_any_document_is_refused_or_can_be_saved_again(key, value):
    try:
        level = level_from_document(DOCUMENT | {key: value})
    except botbench.InputError as error:
        assert str(error)
    else:
        assert level_from_document(json.loads(level_text(level))) == level
