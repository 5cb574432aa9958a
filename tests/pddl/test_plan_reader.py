from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError
from botbench.core.check import check_plan
from botbench.core.errors import IllegalPlan
from botbench.pddl.plan_reader import cheapest_plan, read_plans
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


def read_plan(problem, text):
    plan = read_plans(problem, text)[0]
    if isinstance(plan, Exception):
        raise plan
    return plan


@pytest.mark.parametrize("planner", FILES)
def test_plan_files_as_planners_write_them(planner):
    assert read_plan(corridor(), FILES[planner]) == STEPS


def test_a_plan_is_found_in_a_log():
    log = f"parsing\ntake care\n{FILES['ff']}\ntime spent: 0.01 seconds\n"
    assert read_plan(corridor(), log) == STEPS


@pytest.mark.parametrize("line", ["(fly n0 n2)", "(move e0 n0 n1", "(move n0 n1)", "mvoe e0 n0 n1"])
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


TWO_ROUTES = corridor(
    edges=[[0, 2, 50, 0], [2, 0, 50, 0], [0, 1, 1, 0], [1, 0, 1, 0], [1, 2, 1, 0], [2, 1, 1, 0]],
    medkits=[],
)
DEAR = ["move e0 n0 n2 out", "grab n2", "move e1 n2 n0 back"]
CHEAP = ["move e2 n0 n1 out", "move e4 n1 n2 out", "grab n2"]
CHEAP += ["move e5 n2 n1 back", "move e3 n1 n0 back"]
LOGS = {
    "ff": (
        "ff: parsing domain file\ndomain 'DETOURS-NUMERIC' defined\n ... done.\n\n"
        "metric established (normalized to minimize): ((1.00*[RF0](TOTAL-COST)) - () + 0.00)\n"
        "Cueing down from goal distance:    4 into depth [1]\n      3            [1][2]\n\n"
        "ff: found legal plan as follows\n\nstep ",
        "    {step}: {ACTION}\n",
        "    9: REACH-GOAL\nplan cost: 4.000000\n\ntime spent:    0.00 seconds searching\n",
    ),
    "lpg": (
        "Searching ('.' = every 50 search steps):\n solution found:\n\nPlan computed:\n"
        "   Time: (ACTION) [action Duration; action Cost]\n",
        " {step}.0000: ({ACTION}) [D:1.00; C:1.00]\n",
        "\n\nSolution number: 1\nTotal time:      0.01\nActions:         5\n",
    ),
    "lpg file": ("; Version LPG-td-1.4\n; Time 0.01\n\n", "{step}:   ({ACTION}) [1])\n", ""),
    "enhsp": (
        "Grounding..\n(Pre Simplification) - |A|+|P|+|E|: 13\ng(n)= 1.0 h(n)=3.0\nFound Plan:\n",
        "{step}.0: ({action})\n",
        "\nPlan-Length:5\nMetric (Search):4.0\n",
    ),
    "fast-downward": ("[t=0.01s, 9 KB] Solution found!\n", "{action} (1)\n", "Plan cost: 4\n"),
    "plan files": ("", "({action})\n", "; cost = 4\n"),
    "no gap": ("", "({action})\n", ""),
}


def log(planner, *plans):
    head, line, foot = LOGS[planner]
    steps = [
        [line.format(step=n, action=each, ACTION=each.upper()) for n, each in enumerate(plan)]
        for plan in plans
    ]
    return "".join(head + "".join(lines) + foot for lines in steps)


def cost(text, problem=TWO_ROUTES):
    return check_plan(problem, cheapest_plan(problem, text)).cost


@pytest.mark.parametrize("planner", LOGS)
@pytest.mark.parametrize("plans", [[CHEAP], [CHEAP, CHEAP], [DEAR, CHEAP], [CHEAP, DEAR]])
def test_the_cheapest_plan_in_a_log_counts(planner, plans):
    assert cost(log(planner, *plans)) == 4


@pytest.mark.parametrize("planner", list(LOGS)[:-1])
@pytest.mark.parametrize("faulty", [CHEAP[:2], CHEAP[:-1], [*CHEAP[:3], "move e9 n2 n0 back"]])
def test_a_faulty_plan_does_not_spoil_a_valid_one(planner, faulty):
    assert cost(log(planner, faulty, DEAR)) == cost(log(planner, DEAR, faulty)) == 100


def test_gaps_within_a_plan_do_not_cut_it():
    idle = ["move e2 n0 n1 out", "move e3 n1 n0 out"]
    plan = [*idle, *CHEAP, *(action.replace("out", "back") for action in idle)]
    assert cost("\n\n; and then\n".join(plan)) == 8


@pytest.mark.parametrize("extra", [CHEAP[0], "grab n2", "(fly n0 n2)"])
def test_a_stray_action_spoils_the_plan(extra):
    with pytest.raises((IllegalPlan, InputError)):
        cost("\n".join([*CHEAP, extra]))


def test_plans_for_a_run_in_progress_are_told_apart():
    problem = replace(TWO_ROUTES, start=2, has_flag=True)
    assert cost(log("plan files", DEAR[2:], CHEAP[3:]), problem) == 2


def test_a_log_without_an_action_has_no_plan():
    assert cheapest_plan(TWO_ROUTES, log("enhsp", [])) is None
