import csv
import json
import subprocess
import sys
from collections import Counter
from zipfile import ZipFile

import pytest

import botbench
from botbench.core.errors import Failure
from botbench.families import suite
from botbench.planning.result import judge

NAME = "detours-v1"
FAMILIES = {"water", "water-forced", "flood", "marsh", "moat"}


@pytest.fixture(scope="module")
def instances():
    return suite.suite_instances(NAME)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return botbench.export_suite(NAME, tmp_path_factory.mktemp("suite")).parent


@pytest.fixture(scope="module")
def reference(exported):
    with (exported / "reference.csv").open() as file:
        return {row["instance"]: row for row in csv.DictReader(file)}


def rewritten(tmp_path, monkeypatch, change):
    """Use a copy of the suite, after `change` has edited its files."""
    with ZipFile(suite.suite_file(NAME)) as archive:
        files = {path: archive.read(path) for path in archive.namelist()}
    change(files)
    with ZipFile(tmp_path / "copy.zip", "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    monkeypatch.setattr(suite, "suite_file", lambda name: tmp_path / "copy.zip")


def test_it_is_small_and_every_family_has_unsolvable_problems(instances):
    assert suite.suite_file(NAME).stat().st_size < 5_000_000
    assert len({each.name for each in instances}) == len(instances) == 200
    assert {each.family for each in instances if each.known.status == "unsolvable"} == FAMILIES


def test_every_known_plan_is_valid_and_no_cheaper_than_its_bound(instances):
    for each in instances:
        known = judge(each.load(), each.known)
        assert known.status == each.known.status, (each.name, known.message)
        assert known.status == "unsolvable" or known.bound <= known.cost


def test_another_solver_confirms_the_small_answers(instances):
    small = [each for each in instances if each.size <= 5]
    assert {each.known.status for each in small} == {"optimal", "unsolvable"}
    with botbench.SolverWorker("cp-sat") as worker:
        for each in small:
            problem = each.load()
            found, known = worker.solve(problem, budget=60), judge(problem, each.known)
            assert (found.status, found.cost) == (known.status, known.cost), each.name


def test_a_changed_problem_is_noticed(tmp_path, monkeypatch):
    def change(files):
        files["moat/moat-0002-01.json"] += b" "

    rewritten(tmp_path, monkeypatch, change)
    with pytest.raises(Failure, match="its problems were changed"):
        suite.suite_instances(NAME)


def test_the_export_has_one_domain_an_encoding_and_the_same_stems(exported, reference):
    assert list(next(iter(reference.values()))) == [
        "family",
        "instance",
        "cost",
        "bound",
        "detours",
    ]
    stems = {(row["family"], name) for name, row in reference.items()}
    assert {(file.parent.name, file.stem) for file in exported.glob("json/*/*")} == stems
    for encoding in ("numeric", "strips", "strips-unit"):
        files = {(file.parent.name, file.stem) for file in exported.glob(f"{encoding}/*/*.pddl")}
        assert files == stems | {(family, "domain") for family in FAMILIES}
        domains = Counter(file.read_text() for file in exported.glob(f"{encoding}/*/domain.pddl"))
        assert list(domains.values()) == [len(FAMILIES)]


def test_the_digest_is_that_of_the_exported_files(exported):
    folder = exported / "json"
    files = [
        (file.relative_to(folder).as_posix(), file.read_bytes()) for file in folder.glob("*/*")
    ]
    assert suite.digest(files) == suite.SUITES[NAME]


def test_a_stock_planner_solves_an_exported_task(exported, reference, tmp_path):
    task = tmp_path / "task.pddl"
    task.write_bytes((exported / "strips-unit/water/water-0001-01.pddl").read_bytes())
    domain = exported / "strips-unit/water/domain.pddl"
    subprocess.run([sys.executable, "-m", "pyperplan", "-s", "gbf", domain, task], check=True)
    checked = botbench.validate(exported / "json/water/water-0001-01.json", f"{task}.soln")
    assert checked.valid
    assert checked.cost >= int(reference["water-0001-01"]["cost"])


@pytest.mark.long
def test_an_edited_file_is_not_replaced(cli, tmp_path):
    mine = tmp_path / "out/reference.csv"
    mine.parent.mkdir()
    mine.write_text("my notes")
    assert "reference.csv" in cli("suite", NAME, "--out", "out", status=2).stderr
    assert (mine.read_text(), list(mine.parent.iterdir())) == ("my notes", [mine])


def test_a_run_that_beats_the_best_known_plan_says_so(tmp_path, monkeypatch):
    name = "water-0001-01"

    def forget_the_plan(files):
        index = json.loads(files[suite.INDEX])
        [entry] = (each for each in index["instances"] if each["name"] == name)
        entry |= {"status": "timeout", "plan": None, "bound": 0}
        files[suite.INDEX] = json.dumps(index).encode()

    rewritten(tmp_path, monkeypatch, forget_the_plan)
    comparison = botbench.compare(NAME, ["labels"], sizes=[1], out=tmp_path / "results")
    assert f"labels beats the reference on {name}: a plan" in comparison.report.read_text("utf-8")
