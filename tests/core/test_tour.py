import math

import numpy as np
import pytest

from botbench.core.errors import InputError
from botbench.core.tour import TourProblem


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        (5, "square matrix"),
        ([1, 2], "square matrix"),
        (["01", "10"], "square matrix"),
        (np.zeros(3), "square matrix"),
        (np.zeros((2, 2, 2)), r"\[0\]\[0\]: must be a number"),
        ([[0, 1], [1]], r"\[1\]: 1 entries"),
        ([[0, "1"], [1, 0]], r"\[0\]\[1\]: must be a number"),
        ([[0, 1], [True, 0]], r"\[1\]\[0\]: must be a number"),
        (np.ones((2, 2), bool), "must be a number"),
        (np.ones((2, 2), complex), "must be a number"),
        (np.array([["0", "1"], ["1", "0"]]), "must be a number"),
        ([[0, math.nan], [1, 0]], r"\[0\]\[1\]: must be zero or more, not nan"),
        ([[0, 1], [-1, 0]], r"\[1\]\[0\]: must be zero or more"),
        ([[0, 1e308], [1e308, 0]], "at most 1e\\+300"),
        ([[0, 10**400], [1, 0]], "beyond 1e\\+300"),
        ([[0, 2**53 + 1], [1.5, 0]], "would be rounded"),
        (np.array([[0, 2**63 - 1], [1, 0]]), "would be rounded"),
        (np.broadcast_to(0, (5001, 5001)), "limit of 5,000"),
    ],
)
def test_bad_distances_are_refused(distances, message):
    with pytest.raises(InputError, match=message):
        TourProblem(distances)


@pytest.mark.parametrize(
    "distances",
    [
        [[9, 100], [None, 2**63 - 1]],
        ((0, np.int8(100)), (math.inf, 0)),
        np.array([[0, 100], [None, 0]]),
        np.array([[0, math.inf], [100, 0]], np.float32).T,
        np.ma.masked_equal([[0, 100], [-1, 0]], -1),
    ],
)
def test_every_spelling_gives_the_same_matrix(distances):
    assert TourProblem(distances).distances.tolist() == [[0, 100], [math.inf, 0]]


def test_the_callers_matrix_is_left_alone():
    distances = np.ones((2, 2))
    TourProblem(distances)
    assert distances.all()


def test_lengths_are_exact():
    assert TourProblem([[0, 10**18], [1, 0]]).length([0, 1]) == 10**18 + 1
    assert TourProblem(np.full((3, 3), 100, np.int8)).length([0, 1, 2]) == 300
    assert TourProblem([[0, 0.25], [0.5, 0]]).length([1, 0]) == 0.75
    assert TourProblem([[0, None], [1, 0]]).length([0, 1]) == math.inf
    assert TourProblem([]).length([]) == 0
