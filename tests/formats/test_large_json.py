import json

import numpy as np
import pytest

from botbench import InputError, load_problem
from botbench.core import limits
from botbench.formats import large_json
from tests.core.problems import CORRIDOR_FILE


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Small files take the way of large ones."""
    monkeypatch.setattr(large_json, "_HEAD_BYTES", 60)

    def run(text, encoding="utf-8"):
        (tmp_path / "p.json").write_text(text, encoding=encoding)
        return load_problem(tmp_path / "p.json")

    return run


def tour(rows):
    return f'{{"distances": {rows}, "format": 1, "kind": "tour", "names": ["[a]]", "b", "c"]}}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_matrix_is_read_by_rows(load, encoding, indent):
    rows = [[0, 2, None], [2.5, 0, 1e20], [4, 3, 0]]
    problem = load(tour(json.dumps(rows, indent=indent)), encoding)
    assert problem.distances.tolist() == [[0, 2, np.inf], *rows[1:]]
    assert problem.names == ("[a]]", "b", "c")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("[1, 0, true]", r"distances\[1\]\[2\]: must be a number"),
        ('[1, 0, "1"]', r"distances\[1\]\[2\]: must be a number"),
        ("[0.5, 0, 9007199254740993]", "would be rounded"),
        ("[1, 0]", "2 entries"),
        ("[1, 0 1]", "line 1, column"),
        ("[1, 0, 1] [1, 0, 1]", "line 1, column"),
    ],
)
def test_a_faulty_row_is_named(load, row, cause):
    with pytest.raises(InputError, match=cause):
        load(tour(f"[[0, 1, 1], {row}, [1, 1, 0]]"))


def test_a_tour_may_be_as_large_as_its_cities_need(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 50)
    text = tour([[1, 1, 1]] * 3)
    assert len(load(text).distances) == 3
    with pytest.raises(InputError, match="larger than the limit"):
        load(text + " " * 300)


def test_too_much_is_refused_before_it_is_parsed(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CITIES", 2)
    monkeypatch.setitem(large_json._MOST_ROWS, "edges", 3)
    with pytest.raises(InputError, match="3 cities is more than the limit of 2"):
        load(tour([[1, 1, 1]] * 3) + "not JSON")
    with pytest.raises(InputError, match="edges: 4 is more than the limit of 3"):
        load(json.dumps(CORRIDOR_FILE) + "not JSON")
