import json
import subprocess
import sys

import pytest

from botbench import InputError, export_pddl
from tests.core.problems import CORRIDOR_FILE, corridor


def test_a_planner_solves_the_export_and_its_plan_validates(cli, tmp_path):
    (tmp_path / "corridor.json").write_text(json.dumps(CORRIDOR_FILE))
    options = "--encoding", "strips", "--no-action-costs", "--out", "my földer", "--json"
    files = json.loads(cli("pddl", "corridor.json", *options).stdout)
    planner = [sys.executable, "-m", "pyperplan", files["domain"], files["problem"]]
    subprocess.run(planner, cwd=tmp_path, check=True, capture_output=True)
    verdict = cli("validate", "corridor.json", files["problem"] + ".soln", "--json")
    assert json.loads(verdict.stdout)["cost"] == 4 * 768


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ([[0, 1], [1, 0]], {}, "this is a tour"),
        (corridor(), {"encoding": "strip"}, "did you mean strips"),
        (corridor(), {"action_costs": False}, "choose the encoding strips"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, source, options, cause):
    with pytest.raises(InputError, match=cause):
        export_pddl(source, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
