import json
import tracemalloc

import numpy as np
import pytest

from botbench import InputError, load_problem
from botbench.core import limits
from botbench.formats import documents
from botbench.planning.kinds import KINDS, problem_document
from tests.core.problems import CORRIDOR_FILE


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Small files take the way of large ones."""
    monkeypatch.setattr(documents, "_SMALL_BYTES", 60)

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
        ("[1, 0, true]", r"distances\[1\]\[2\]: expected float"),
        ('[1, 0, "1"]', r"distances\[1\]\[2\]: expected float"),
        ("[0.5, 0, 9007199254740993]", "would be rounded"),
        ("[1, 0]", "2 entries"),
        ("[1, 0 1]", "line 1, column"),
        ("[1, 0, 1] [1, 0, 1]", "line 1, column"),
    ],
)
def test_a_faulty_row_is_named(load, row, cause):
    with pytest.raises(InputError, match=cause):
        load(tour(f"[[0, 1, 1], {row}, [1, 1, 0]]"))


def test_infinity_as_python_writes_it_is_no_path(load):
    problem = load(tour(json.dumps([[0, np.inf, 1]] * 3)).replace('"b"', '"Infinity"'))
    assert (problem.distances[0, 1], problem.names[1]) == (np.inf, "Infinity")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_reads_as_from_a_small_file(load, kind):
    for case in KINDS[kind].cases().solvable:
        document = problem_document(case.problem)
        assert problem_document(load(json.dumps(document))) == document


def test_only_a_tour_may_pass_the_usual_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 50)
    assert len(load(tour([[1, 1, 1]] * 3)).distances) == 3
    with pytest.raises(InputError, match="larger than the limit"):
        load(json.dumps(CORRIDOR_FILE))


def test_too_many_rows_and_repeated_keys_are_refused(load, monkeypatch):
    with pytest.raises(InputError, match="'format' is given twice"):
        load(tour([[1, 1, 1]] * 3).replace("{", '{"format": 1, '))
    with pytest.raises(InputError, match="too many keys"):
        load(json.dumps(dict.fromkeys(range(1000))))
    monkeypatch.setattr(limits, "MAX_EDGES", 3)
    with pytest.raises(InputError, match="edges: 4 is more than the limit of 3"):
        load(json.dumps(CORRIDOR_FILE))


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("%s", "expected a JSON object"),
        ('{"edges": %s}', r"edges\[0\]: expected array, got object"),
        ('{"distances": %s}', r"distances\[0\]: expected array, got object"),
        ('{"distances": [%s]}', r"distances\[0\]: 1,000,000 is more than the limit"),
        ('{"items": %s}', "items: more entries than"),
    ],
)
def test_junk_is_refused_without_being_built(load, frame, cause):
    text = frame % f"[{','.join(['{}'] * 10**6)}]"
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        load(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(text)
