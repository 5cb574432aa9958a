import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError, TourProblem, load_problem, save_problem
from botbench.planning.kinds import problem_document, problem_from_document
from tests.core.problems import CORRIDOR_FILE, corridor

TEXT = json.dumps(CORRIDOR_FILE, indent=1)
TOUR_FILE = {"format": 1, "kind": "tour", "distances": [[0, 2, None], [2, 0, 3], [4, 3, 0]]}
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=12,
)


@pytest.mark.parametrize(
    "problem",
    [
        corridor(has_flag=True, taken=[1]),
        corridor(edges=[[0, 500, 1, 1]], medkits=[]),
        TourProblem([[0, 0.1], [None, 0]], ("a", "b")),
    ],
)
def test_a_saved_problem_opens_whole(tmp_path, problem):
    save_problem(problem, tmp_path / "problém 1.json")
    assert problem_document(load_problem(tmp_path / "problém 1.json")) == problem_document(problem)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_what_windows_saves(tmp_path, encoding):
    (tmp_path / "p.json").write_text(TEXT, encoding=encoding, newline="\r\n")
    assert problem_document(load_problem(tmp_path / "p.json")) == problem_document(corridor())


def changed(**changes):
    return json.dumps(CORRIDOR_FILE | changes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[:80], r"line \d+, column \d+: not valid JSON"),
        ("[" * 100_000, "recursion"),
        ("[]", "expected a JSON object"),
        (changed(format=2), "format 2 is newer"),
        (changed(kind="Detour"), "did you mean detour"),
        (changed(format="1"), '"format": 1, not "1"'),
        (changed(helth=3), "did you mean health"),
        (changed(health=101), "health must be from 1 to 100"),
        (changed(health="100"), "health: expected a whole number"),
        (changed(edges=[[0, 1, 1, 1], [1, 99, 1, 1]]), r"edges\[1\]: leads to node 99"),
        (changed(nodes=3, edges=[[0, 3, 1, 1]]), r"edges\[0\]: leads to node 3"),
        (changed(edges=[[0, -1, 1, 1]]), r'edges\[0\]: "to"'),
        (changed(edges=[[0, 1, 1.5, 1]]), r'edges\[0\]: "cost"'),
        (changed(edges=[[0, 1, 1]]), r"edges\[0\]: expected the numbers"),
        (changed(taken=[2]), "no medkit 2"),
        (TEXT.replace("{", '{"home": 1,'), "'home' is given twice"),
    ],
    ids=range(16),
)
def test_bad_files_name_the_place_and_cause(tmp_path, text, cause):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(InputError, match=rf"p\.json: .*{cause}"):
        load_problem(tmp_path / "p.json")


def test_a_dead_end_is_legal():
    assert problem_from_document(CORRIDOR_FILE | {"edges": [[0, 3, 1, 1]]}).node_count == 4


@given(st.sampled_from([CORRIDOR_FILE, TOUR_FILE]), st.data())
def test_any_document_is_refused_or_can_be_saved_again(document, data):
    key = data.draw(st.sampled_from([*document, "taken", "names", "nodes"]))
    try:
        problem = problem_from_document(document | {key: data.draw(JSON_VALUES)})
    except InputError as error:
        assert "\n" not in str(error)
    else:
        saved = problem_document(problem)
        assert problem_document(problem_from_document(saved)) == saved
