import json

import pytest

from botbench import Answer, TourProblem
from botbench.planning.offers import Offers

LINE = TourProblem([[abs(a - b) for a in range(4)] for b in range(4)])
SHORT, LONG, ILLEGAL = "[0, 1, 2, 3]", "[0, 2, 1, 3]", "[0]"


def judged(plans, answer):
    offers = Offers()
    for seconds, plan in enumerate(plans, 1):
        offers.add(seconds, plan, None)
    return offers.judge(LINE, answer, 9)


@pytest.mark.parametrize(
    ("plans", "answer", "improvements"),
    [
        ([], Answer("feasible", SHORT), [(9, 6)]),
        ([LONG, SHORT], Answer("optimal", SHORT), [(1, 8), (2, 6)]),
        ([ILLEGAL, LONG, LONG], Answer("feasible", SHORT), [(2, 8), (9, 6)]),
        ([SHORT, LONG], Answer("timeout"), [(1, 6)]),
        ([SHORT], Answer("feasible", LONG), [(1, 6)]),
    ],
)
def test_the_cheapest_valid_plan_stands_and_each_gain_has_its_time(plans, answer, improvements):
    result = judged(plans, answer)
    assert (result.plan, result.improvements) == (json.loads(SHORT), improvements)
    assert result.first_plan_seconds == improvements[0][0]


@pytest.mark.parametrize(
    ("plans", "answer"),
    [
        ([SHORT], Answer("optimal", LONG)),
        ([SHORT], Answer("feasible", LONG, bound=7)),
        ([SHORT], Answer("unsolvable")),
        ([SHORT, ILLEGAL], Answer("timeout")),
    ],
)
def test_a_false_last_word_is_invalid(plans, answer):
    result = judged(plans, answer)
    assert (result.status, result.first_plan_seconds) == ("invalid", None)


def test_a_flood_is_thinned_but_for_its_first_and_last_plan():
    offers = Offers()
    for number in range(50_000):
        offers.add(number, f"[{number}]", None)
    times = list(offers.plans.values())
    assert (times[0], times[-1]) == (0, 49_999)
    assert len(times) <= 2000
