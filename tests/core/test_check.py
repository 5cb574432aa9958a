import numpy as np
import pytest

from botbench import TourProblem
from botbench.core.check import PlanCost, check_plan
from botbench.core.errors import IllegalPlan
from tests.core.problems import CORRIDOR_PLAN, corridor

OUT, BACK = [["move", 0], ["move", 2]], [["move", 3], ["move", 1]]


def test_prices_a_plan():
    assert check_plan(corridor(), CORRIDOR_PLAN) == PlanCost(3072, 1)


def test_a_stop_is_one_detour_and_the_flag_restores_medkits():
    both = [["take", 0], ["take", 1]]
    plan = [["move", 0], *both, ["move", 2], ["grab"], ["move", 3], *both, ["move", 1]]
    assert check_plan(corridor(), plan).detours == 2


def test_healing_stops_at_the_cap():
    problem = corridor(health=80, max_health=80, medkits=[[1, 1000]])
    with pytest.raises(IllegalPlan, match=r"step 6: .* with 20 health"):
        check_plan(problem, CORRIDOR_PLAN)


def test_one_health_is_alive_and_none_is_not():
    assert check_plan(corridor(health=96), CORRIDOR_PLAN).cost == 3072
    with pytest.raises(IllegalPlan, match="30 damage to a bot with 30 health"):
        check_plan(corridor(health=95), CORRIDOR_PLAN)


def test_a_run_in_progress():
    problem = corridor(start=1, has_flag=True, taken=[0], health=10)
    assert check_plan(problem, [["take", 1], ["move", 1]]) == PlanCost(768, 1)
    with pytest.raises(IllegalPlan, match="already taken"):
        check_plan(problem, [["take", 0], ["move", 1]])


@pytest.mark.parametrize(
    ("plan", "fault"),
    [
        ([["move", 2]], "leaves node 1"),
        ([["move", 4]], "no edge 4"),
        ([["move", -1]], "no edge -1"),
        ([["move", False]], "no edge False"),
        ([["take", 0]], "is at node 1"),
        ([["grab"]], "the flag is at node 2"),
        ([*OUT, ["grab"], ["grab"]], "already has the flag"),
        ([*OUT, ["grab"]], "ends at node 2"),
        ([*OUT, ["grab"], *BACK], "step 5"),
        ([], "without the flag"),
        (["grab"], "not a move"),
        ("grab", "a plan is a list"),
    ],
)
def test_names_the_first_fault_of_a_detour_plan(plan, fault):
    with pytest.raises(IllegalPlan, match=fault):
        check_plan(corridor(), plan)


TRIANGLE = TourProblem([[0, 2, None], [2, 0, 3], [4, 3, 0]])


def test_prices_a_tour():
    assert check_plan(TRIANGLE, np.array([1, 2, 0])) == PlanCost(9)
    assert check_plan(TourProblem([[0, 0.25], [0.5, 0]]), [0, 1]).cost == 0.75
    assert check_plan(TourProblem([]), []).cost == 0


@pytest.mark.parametrize(
    ("plan", "fault"),
    [
        ([0, 2, 1], "no path from city 0 to city 2"),
        ([0, 1], "city 2 is visited 0 times"),
        ([0, 1, 2, 0], "city 0 is visited 2 times"),
        ([0, 1, 3], "no city 3"),
    ],
)
def test_names_the_first_fault_of_a_tour(plan, fault):
    with pytest.raises(IllegalPlan, match=fault):
        check_plan(TRIANGLE, plan)
