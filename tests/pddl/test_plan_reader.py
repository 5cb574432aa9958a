from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError
from botbench.core.errors import IllegalPlan
from botbench.pddl.plan_reader import action_lines, read_plan
from tests.core.problems import corridor

STEPS = [["move", 0], ["take", 1], ["grab"]]
FILES = {
    "fast-downward": "(move e0 n0 n1 out lose30)\n(settle h100 lose30 h70)\n"
    "(take m1 nothing n1 out gain25)\n(settle h70 gain25 h95)\n(grab n2)\n"
    "; cost = 768 (general cost)\n",
    "enhsp": "0.0: (move e0 n0 n1 out)\n1.0: (top-up m1 nothing n1 out)\n2.0: (grab n2)\n",
    "lpg": "; Seed 1\r\n\r\n0:   (MOVE E0 N0 N1 OUT) [1]\r\n1:   (TAKE M1 NOTHING N1 OUT) [1]\r\n"
    "2:   (GRAB N2) [D:1.00; C:0.10]\r\n",
    "ff": "step    0: MOVE E0 N0 N1 OUT\n        1: TAKE M1 NOTHING N1 OUT\n        2: GRAB N2\n",
    "madagascar": "STEP 0: walk(e0,n0,n1,out)\nSTEP 1: take(m1,nothing,n1,out) grab(n2)\n",
    "unified-planning": "SequentialPlan:\n    move(e0, n0, n1, out)\n"
    "    take(m1, nothing, n1, out)\n    grab(n2)",
    "typed": "( move\te0 n0 n1 out ) ; go\n  (take m1 nothing n1 out) (grab n2)  ",
}


@pytest.mark.parametrize("planner", FILES)
def test_plan_files_as_planners_write_them(planner):
    assert read_plan(corridor(), FILES[planner]) == STEPS


def test_a_plan_is_found_in_a_log():
    log = f"parsing\ntake care\n{FILES['ff']}\ntime spent: 0.01 seconds\n"
    assert read_plan(corridor(), action_lines(log)) == STEPS


@pytest.mark.parametrize("line", ["(fly n0 n2)", "(move e0 n0 n1", "(move n0 n1)", "no plan found"])
def test_text_that_is_no_plan_names_its_line(line):
    with pytest.raises(InputError, match="line 2: expected an action"):
        read_plan(corridor(), f"(grab n2)\n{line}")


@pytest.mark.parametrize("line", ["(move e0 n0 n2 out)", "(move e9 n0 n1 out)", "(grab n1)"])
def test_a_plan_for_another_problem_is_illegal(line):
    with pytest.raises(IllegalPlan, match="line 1"):
        read_plan(corridor(), line)


@pytest.mark.parametrize("text", ["(move e0 n0 n1 out lose30)", "(settle h100 lose30 h70)"])
def test_half_an_action_is_illegal(text):
    with pytest.raises(IllegalPlan, match="settle"):
        read_plan(corridor(), text)


@given(st.sampled_from(list(FILES.values())), st.integers(0, 99), st.integers(0, 5), st.text())
def test_a_damaged_plan_gives_no_traceback(text, start, length, noise):
    with suppress(InputError, IllegalPlan):
        plan = read_plan(corridor(), text[:start] + noise + text[start + length :])
        assert all(step[0] in ("move", "take", "grab") for step in plan)
