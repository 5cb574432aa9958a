import csv
from contextlib import suppress

import numpy as np
import pytest
import tsplib95
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError, load_problem
from botbench.formats.tsplib import FUNCTIONS, LAYOUTS, weight_count

TRIANGLE = """NAME : triangle
TYPE : TSP
DIMENSION : 3
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 3.0 0
3 3 4
EOF
"""
TABLE = """TYPE: ATSP
DIMENSION: 2
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION
9999 1
2 9999
"""


@pytest.fixture
def read(tmp_path):
    def distances(text):
        path = tmp_path / "my città.tsp"
        path.write_bytes(text.encode())
        return load_problem(path).distances.tolist()

    return distances


def by_the_library(text, rows=None):
    problem = tsplib95.parse(text)
    cities = list(problem.get_nodes())
    return [[problem.get_weight(a, b) * (a != b) for b in cities] for a in cities[:rows]]


def test_the_published_instances_match_the_library(data):
    with (data / "tsplib/optima.csv").open() as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert names
    for name in names:
        [path] = (data / "tsplib").glob(f"{name}.*tsp")
        assert load_problem(path).distances[:30].tolist() == by_the_library(path.read_text(), 30)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_distance_function_matches_the_library(read, function):
    points = np.random.default_rng(1).uniform(-80, 80, (40, 2 + function.endswith("3D"))).round(6)
    rows = "".join(f"{n} {' '.join(map(str, point))}\n" for n, point in enumerate(points, 1))
    text = f"DIMENSION: 40\nEDGE_WEIGHT_TYPE: {function}\nNODE_COORD_SECTION\n{rows}"
    # The library takes more digits of pi than TSPLIB prescribes.
    np.testing.assert_allclose(read(text), by_the_library(text), atol=int(function == "GEO"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_matrix_layout_matches_the_library(read, layout):
    weights = " ".join(map(str, range(1, 1 + weight_count(layout, 5))))
    text = TABLE.replace("FULL_MATRIX", layout).replace("2\n", "5\n")
    text = text.replace("9999 1\n2 9999", weights)
    assert read(text) == by_the_library(text)


@pytest.mark.parametrize(
    "text",
    [
        TRIANGLE,
        "\ufeff" + TRIANGLE.replace("\n", "\r\n"),
        TRIANGLE.replace("\n", " \n\n  "),
        TRIANGLE.replace(" ", "\t").lower(),
        TRIANGLE.removesuffix("\nEOF\n"),
        TRIANGLE.replace("TSP", "TSP (drawn by me)").replace("SECTION", "SECTION :"),
        "COMMENT : once DIMENSION : 9\nCOMMENT : ends with EOF\n" + TRIANGLE,
        TRIANGLE.replace("1 0 0\n2 3.0 0", "2 3e0 0\n1 0 0"),
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == [[0, 3, 5], [3, 0, 4], [5, 4, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRIANGLE.partition("3 3 4")[0], "line 5: the section has 2 cities.*cut off"),
        (TRIANGLE.partition(" 4")[0], "line 8: expected a city's number and 2 coordinates"),
        (TRIANGLE.partition("NODE")[0], "no NODE_COORD_SECTION"),
        (TRIANGLE.replace("3 3 4", "2 3 4"), "line 8: city 2 is given twice"),
        (TRIANGLE.replace("3.0", "3,0"), "line 7: '3,0' is not a number; use a decimal point"),
        (TRIANGLE.replace("3.0", "nan"), "line 7: 'nan' is not a number"),
        (TRIANGLE.replace("3.0", "1e999"), "line 7: a coordinate is beyond"),
        (TRIANGLE.replace(": 3", ": 85900"), "line 3: .* limit of 5,000 cities"),
        (TRIANGLE.replace(": 3", ": three"), "line 3: DIMENSION cannot be 'three'"),
        (TRIANGLE.replace("DIMENSION", "DIMENSON"), "line 3: .* did you mean DIMENSION"),
        (TRIANGLE.replace("TSP", "CVRP"), "line 2: TYPE 'CVRP' is not supported"),
        (TRIANGLE.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "line 9: FIXED_EDGES"),
        ("DIMENSION: 4\n" + TRIANGLE, "line 4: DIMENSION is given twice"),
        (TABLE.removesuffix("9999\n"), "line 5: the section has 3 distances.*cut off"),
        (TABLE.replace("2 9999", "2 x"), "line 7: 'x' is not a number"),
        (TABLE.replace("2 9999", "- 2 9"), "line 7: '-' is not a number"),
        (TABLE.replace("2 9999", "-2 9"), "must be zero or more"),
        (TABLE.replace("9999 1", "0 " + "9" * 30), "would be rounded"),
        ("", "the file is empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=f"città.tsp: .*{cause}"):
        read(text)


@given(st.sampled_from([TRIANGLE, TABLE]), st.data())
def test_a_damaged_file_gives_no_traceback(read, text, draws):
    start = draws.draw(st.integers(0, len(text)))
    noise = draws.draw(st.text(max_size=4) | st.text("0123456789-+.eE \n:", max_size=6))
    with suppress(InputError):
        matrix = read(text[:start] + noise + text[start + draws.draw(st.integers(0, 6)) :])
        assert np.isfinite(matrix).all()
