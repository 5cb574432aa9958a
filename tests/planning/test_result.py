import math

import pytest

from botbench import Answer
from botbench.planning.result import judge
from tests.core.problems import CORRIDOR_PLAN, corridor


@pytest.mark.parametrize(
    ("answer", "status", "cost", "bound"),
    [
        (Answer("optimal", CORRIDOR_PLAN), "optimal", 3072, 3072),
        (Answer("timeout", CORRIDOR_PLAN, 3000.0), "feasible", 3072, 3000),
        (Answer("timeout", None, 12), "timeout", None, 12),
        (Answer("unsolvable", None, math.inf), "unsolvable", None, None),
        (Answer("optimal"), "invalid", None, None),
        (Answer("crashed"), "invalid", None, None),
        (Answer("feasible", CORRIDOR_PLAN[:-1]), "invalid", None, None),
        (Answer("unsolvable", CORRIDOR_PLAN), "invalid", None, None),
        (Answer("feasible", CORRIDOR_PLAN, 3073), "invalid", None, None),
        (Answer("feasible", CORRIDOR_PLAN, "low"), "invalid", None, None),
    ],
)
def test_only_what_is_true_survives(answer, status, cost, bound):
    result = judge(corridor(), answer)
    assert (result.status, result.cost, result.bound) == (status, cost, bound)
