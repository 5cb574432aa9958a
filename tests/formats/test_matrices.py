import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError, load_problem
from botbench.formats.matrices import parse_matrix

DIRECTED = [[0, 2, 5], [4, 0, 3.5], [1500, 7, 0]]
SYMMETRIC = [[0, 2, 5], [2, 0, 3.5], [5, 3.5, 0]]
CITIES = ("Köln", "Brno, CZ", "Łódź")


def parse(text):
    return parse_matrix(text.replace("/", "\n").encode(), "m.csv")


@pytest.mark.parametrize(
    "text",
    [
        "0,2,5/4,0,3.5/1500,7,0",
        "0\t2\t5\r/4\t0\t3.5\r/1500\t7\t0\r/",
        "# from savetxt/   0   2  5/   4   0  3.5/1.5e3   7  0",
        "sep=;/0;2;5/4;0;3,5/1.500;7;0",
        '0,2,5/4,0,3.5/"1,500",7,0',
        '0,2,5/4,0,"3,5"/1 500,7,0',
        "-,2,5/4,-,3.5/1500,7,-",
        ",2,5/4,,3.5/1500,7,",
        "9999,2,5/4,9999,3.5/1500,7,9999",
        "a,b,c/0,2,5/4,0,3.5/1500,7,0",
        "a,0,2,5/b,4,0,3.5/c,1500,7,0",
        ",0,1,2/0,0,2,5/1,4,0,3.5/2,1500,7,0",
        "0,1,2/0,2,5/4,0,3.5/1500,7,0",
        "id,10,20,30/10,,2,5/20,4,,3.5/30,1500,7,",
        '"","V1","V2","V3"/"1",0,2,5/"2",4,0,3.5/"3",1500,7,0',
        '"a" "b" "c"/"a" 0 2 5/"b" 4 0 3.5/"c" 1500 7 0',
        ",c,a,b/a,5,0,2/b,3.5,4,0/c,0,1500,7",
        "Distances in km/,,,,,/,,a,b,c,/,a,0,2,5,/,b,4,0,3.5,/,c,1500,7,0,/,,,,,/Source: a map",
    ],
)
def test_a_matrix_is_the_same_however_it_was_saved(text):
    assert parse(text).distances.tolist() == DIRECTED


@pytest.mark.parametrize(
    "text", ["0/2,0/5,3.5,0", "0,2,5/,0,3.5/,,0", ",a,b,c/a/b,2/c,5,3.5", ",a,b,c/a,,2,5/b,,,3.5/c"]
)
def test_one_triangle_stands_for_both(text):
    assert parse(text).distances.tolist() == SYMMETRIC


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,2,5/4,0,/1,7,0", "line 2, column 3: the cell is empty"),
        ("0,2,x/4,0,3/1,7,0", "line 1, column 3: 'x' is not a distance"),
        (",a,b/a,0,-1/b,1,0", "line 2, column 3: '-1' is not a distance"),
        ("0;1,500/850;0", "line 1, column 2: '1,500' may be thousands or a fraction"),
        ("0;1.500/850;0", "'1.500' may be thousands or a fraction"),
        ('0,"1,500"/850,0', "'1,500' may be thousands or a fraction"),
        ("0,1,2/1,0,1", "2 rows of 3 numbers"),
        ("x,y/1,2/3,4/5,6", "3 rows of 2 numbers"),
        (",a,b,sum/a,0,1,1/b,2,0,2/sum,2,1,3", "line 4: these are totals"),
        ("5/7,3", "the cell is empty"),
        (",1,2/1,,3/2,3,", "may be labels or distances"),
        ("#REF!,2,5/4,0,3/1,7,0", "may be labels or distances"),
        ("5,2,0/3,0,2/0,3,5", "put rows and columns in the same order"),
        (",a,b,c/b,0,1,1/a,1,0,1/d,1,1,0", "the labels do not match"),
        ("(define (domain x))", "not JSON, TSPLIB or a matrix of numbers: it starts with"),
        ("type octile/height 2/width 2/map/../..", "it starts with 'type octile'"),
        ("0," * 6000, "limit of 5,000 cities"),
        ("0/" * 6000, "limit of 5,000 cities"),
    ],
    ids=range(18),
)
def test_what_is_faulty_or_ambiguous_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_labels_that_could_be_distances_are_not_taken_in_silence(caplog):
    assert parse(",0,1/0,0,5/1,5,0").names == ("0", "1")
    assert not caplog.text
    assert parse(",30,45/30,0,5/45,5,0").names == ("30", "45")
    assert "m.csv: the first row and column are taken for labels" in caplog.text


def test_labels_name_the_cities(tmp_path):
    rows = [["", *CITIES], *([city, *row] for city, row in zip(CITIES, DIRECTED, strict=True))]
    text = "\r\n".join("\t".join(map(str, row)) for row in rows)
    (tmp_path / "Unicode text.txt").write_text(text, "utf-16", newline="")
    assert load_problem(tmp_path / "Unicode text.txt").names == CITIES


@pytest.mark.parametrize("name", ["m.npy", "m.txt", "m.txt.gz"])
def test_reads_what_numpy_saves(tmp_path, name):
    matrix = np.where(np.eye(4, k=1), np.inf, np.random.default_rng(0).random((4, 4)))
    np.fill_diagonal(matrix, 0)
    (np.save if name == "m.npy" else np.savetxt)(tmp_path / name, matrix)
    assert np.array_equal(load_problem(tmp_path / name).distances, matrix)


def test_a_damaged_or_pickled_npy_is_refused(tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([[0, None], [1, 0]]))
    np.save(tmp_path / "m.npy", DIRECTED)
    (tmp_path / "cut.npy").write_bytes(gzip.compress((tmp_path / "m.npy").read_bytes()[:-9]))
    for name in "pickled.npy", "cut.npy":
        with pytest.raises(InputError, match=f"{name}: not a whole .npy array"):
            load_problem(tmp_path / name)


@given(st.text(',,,;\t ///"0012.-ab', max_size=25))
def test_any_text_gives_no_traceback(text):
    with suppress(InputError):
        parse(text)
