import json
import re
import shlex
from pathlib import Path

import pytest

from botbench import check_solver, solvers
from botbench.planning.cases import detour_cases
from botbench.planning.registry import describe, resolve
from botbench.testing import conformance
from tests.experiments.support import copy_plugins
from tests.planning.solvers.exhaustive import cheapest_cost

EXAMPLES = Path(__file__).parents[2] / "examples"
BUSY_MACHINE = 20
"""Seconds of lateness that the load of other tests may explain."""


def test_the_known_optima_are_those_of_exhaustive_search():
    cases = detour_cases()
    for case in [*cases.solvable, cases.roomy, cases.unsolvable]:
        assert cheapest_cost(case.problem) == case.optimum, case.name


@pytest.mark.long
@pytest.mark.parametrize("info", solvers(), ids=lambda info: info.name)
def test_every_built_in_conforms(info):
    if info.name == "up":  # It needs an engine.
        info = describe(resolve("up:fast-downward"))
    if info.unavailable:
        pytest.skip(info.unavailable)
    assert check_solver(info.name, lateness=BUSY_MACHINE).failures == []


def test_the_example_conforms():
    verdict = check_solver(f"{EXAMPLES}/my_solver.py:BestFirst", lateness=BUSY_MACHINE)
    assert verdict.passed
    assert "found 5 of 5 and proved 5" in verdict.findings[1].detail


@pytest.mark.parametrize(
    ("solver", "check", "advice"),
    [
        ("Cheats", "valid plans", "city 1 is visited 0 times"),
        ("InOrder[claim=unsolvable]", "valid plans", 'answer "gave_up"'),
        ("InOrder[largest=0]", "valid plans", "no plan for any"),
        ("InOrder[claim=optimal]", "known optima", 'answer "feasible"'),
        ("InOrder", "unsolvable", "there is no path"),
        ("Shuffles", "repeatability", "from `seed`"),
        ("Missing[log=/nowhere]", "loading", "pip install what-it-needs"),
    ],
)
def test_each_mistake_is_named(tmp_path, solver, check, advice):
    verdict = check_solver(f"{copy_plugins(tmp_path)}:{solver}", lateness=BUSY_MACHINE)
    assert not verdict
    assert advice in {finding.check: finding.detail for finding in verdict.failures}[check]


@pytest.mark.parametrize("cities", [6, 100])
def test_ignoring_the_deadline_fails(tmp_path, monkeypatch, cities):
    monkeypatch.setattr(conformance, "PATIENT_SECONDS", 0.5)
    verdict = check_solver(f"{copy_plugins(tmp_path)}:Dawdles[largest={cities}]", lateness=0.2)
    assert verdict.failures[-1].check == "deadline"
    assert "deadline.expired()" in verdict.failures[-1].detail


def test_the_command_fails_with_the_check(cli, tmp_path):
    copy_plugins(tmp_path)
    done = cli("solvers", "check", "my.py:Cheats", "--json", status=1)
    assert json.loads(done.stdout.splitlines()[0])["outcome"] == "fail"
    assert "my.py:Cheats fails: valid plans" in done.stderr
    assert "held-karp passes" in cli("solvers", "check", "held-karp").stdout
    assert "did you mean labels" in cli("solvers", "check", "lables", status=2).stderr


@pytest.mark.parametrize(
    ("crash", "shown"),
    [
        ("[][0]", "Traceback (most recent call last)"),
        ("signal.raise_signal(signal.SIGSEGV)", "SIGSEGV"),
    ],
)
def test_a_crash_is_shown_and_can_be_run_again(cli, tmp_path, crash, shown):
    (tmp_path / "bad.py").write_text(
        "import signal\nclass Bad:\n    kinds = {'survival'}\n"
        f"    def solve(self, problem, deadline, seed):\n        {crash}\n"
    )
    report = cli("solvers", "check", "bad.py:Bad", status=1).stdout
    assert shown in report
    again = shlex.split(re.search(r"(?m)^  botbench (solve .*)", report)[1])
    assert "crashed" in cli(*again, status=1).stdout
