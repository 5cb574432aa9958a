"""Planner programs described in TOML. The stand-ins are small Python scripts."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import Deadline, InputError, SolverWorker
from botbench.core.errors import Failure, IllegalPlan
from botbench.planning.backends.command import CommandPlanner
from botbench.planning.result import judge
from tests.core.problems import corridor

EXAMPLE = Path(__file__).parents[3] / "examples/pyperplan.toml"
RECIPE = """format = 1
command = "{python} 'my planner.py' {domain} {problem} {plan} $HOME;x"
encoding = "numeric"
"""
OUT = "(move e0 n0 n1 out)\n(take m0 m1 n1 out)\n(move e2 n1 n2 out)\n(grab n2)\n"
PLAN = OUT + "(move e3 n2 n1 back)\n(move e1 n1 n0 back)\n"


@pytest.fixture
def planner(tmp_path):
    def make(script="", recipe=RECIPE):
        folder = tmp_path / "my földer"
        folder.mkdir(exist_ok=True)
        preamble = f"import sys, time\nfrom pathlib import Path\nPLAN = {PLAN!r}\n"
        (folder / "my planner.py").write_text(preamble + script)
        (folder / "planner.toml").write_bytes(recipe.encode())
        return CommandPlanner(folder / "planner.toml")

    return make


def solve(solver):
    return judge(corridor(), solver.solve(corridor(), Deadline(120), 0))


def test_the_example_runs_under_the_harness():
    with SolverWorker(str(EXAMPLE)) as worker:
        result = worker.solve(corridor(), budget=120)
        assert (result.status, result.cost) == ("feasible", 4 * 768)
        assert result.stats["expansions"] > 0
        assert worker.solve(corridor(medkits=[]), budget=120).status == "unsolvable"


def test_arguments_stay_text_and_a_declared_proof_counts(planner):
    script = "assert sys.argv[4] == '$HOME;x'; Path(sys.argv[3]).write_text(PLAN)"
    assert solve(planner(script)).status == "feasible"
    assert solve(planner(script, RECIPE + "optimal = true")).status == "optimal"
    assert solve(planner(script + "; sys.exit(3)", RECIPE + "optimal = true")).status == "feasible"


def test_a_printed_plan_is_read_when_no_file_is_named(planner):
    solver = planner("print('found:', PLAN, 'bye', sep='\\n')", RECIPE.replace("{plan}", ""))
    assert solve(solver).cost == 4 * 768


def test_an_anytime_planner_hands_over_whole_plans_while_it_runs(planner):
    script = (
        "Path('plan.2').write_text(PLAN[:30]); Path('plan.1').write_text(PLAN); time.sleep(200)"
    )
    deadline = Deadline(120, on_offer=lambda *_: setattr(deadline, "remaining", lambda: 0))
    answer = planner(script, RECIPE + "optimal = true").solve(corridor(), deadline, 0)
    assert judge(corridor(), answer).status == "feasible"
    assert answer.stats["search_seconds"] < 120


def test_a_printed_plan_is_handed_over_while_the_planner_runs(planner):
    solver = planner("print(PLAN, flush=True); time.sleep(200)", RECIPE.replace("{plan}", ""))
    deadline = Deadline(120, on_offer=lambda *_: setattr(deadline, "remaining", lambda: 0))
    assert solver.solve(corridor(), deadline, 0).stats["search_seconds"] < 120


@pytest.mark.parametrize(
    ("script", "status"),
    [("", "gave_up"), ("sys.exit(11)", "unsolvable"), ("print('late'); sys.exit(11)", "timeout")],
)
def test_only_a_declared_sign_means_unsolvable(planner, script, status):
    outcomes = '[outcomes]\nunsolvable = [11]\ntimeout = ["late"]'
    assert solve(planner(script, RECIPE + outcomes)).status == status


@pytest.mark.parametrize(
    ("script", "error", "cause"),
    [
        ("sys.exit('no licence')", Failure, "exit code 1: no licence"),
        (f"Path('plan').write_text({OUT!r})", IllegalPlan, "ends at node 2"),
        ("Path('plan').write_text('sorry')", IllegalPlan, "holds no action: .sorry"),
    ],
)
def test_a_failing_planner_is_never_taken_for_no_plan(planner, script, error, cause):
    with pytest.raises(error, match=cause):
        solve(planner(script))


def test_a_missing_program_is_unavailable(planner):
    recipe = RECIPE.replace("{python}", "./nowhere") + 'install = "make nowhere"'
    assert planner(recipe=recipe).unavailable().endswith(": make nowhere")


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (RECIPE.replace("1", "2"), "format 2 is newer"),
        (RECIPE.replace("format = 1", ""), "format = 1"),
        (RECIPE[:30], "not valid TOML"),
        (RECIPE + "optimial = true", "did you mean optimal"),
        (RECIPE.replace("{problem}", "{problm}"), "did you mean problem"),
        (RECIPE.replace("{problem}", ""), "name the planner's input"),
        (RECIPE.replace("{plan}", "> {plan}"), "no shell"),
        (RECIPE.replace("numeric", "numerc"), "did you mean numeric"),
        (RECIPE + 'plan = "../*"', "working folder"),
        (RECIPE + "[stats]\nexpansions = 'nodes'", "pair of parentheses"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(planner, recipe, cause):
    with pytest.raises(InputError, match=f"planner.toml: .*{cause}"):
        planner(recipe=recipe)


@given(
    st.sampled_from(["format", "command", "encoding", "plan", "outcomes", "stats", "cost_limit"]),
    st.text() | st.integers() | st.lists(st.text() | st.just("{problem}"), max_size=3),
)
def test_any_value_gives_no_traceback(planner, key, value):
    others = [line for line in RECIPE.splitlines() if not line.startswith(key)]
    with suppress(InputError):
        solver = planner(recipe="\n".join([*others, f"{key} = {json.dumps(value)}"]))
        assert solver.unavailable() or solver.kinds == {"detour"}
