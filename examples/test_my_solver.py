"""Time a solver against the budget: pytest examples/test_my_solver.py"""

from pathlib import Path

import pytest

SOLVER = f"{Path(__file__).with_name('my_solver.py')}:BestFirst"


@pytest.mark.parametrize("detours", [1, 2])
def test_it_plans_within_two_seconds(time_solver, detours):
    result = time_solver(SOLVER, family="water", size=detours, budget=2.0)
    assert result.detours == detours
