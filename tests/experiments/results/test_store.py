import sqlite3
from contextlib import closing

import pytest

from botbench import InputError, report
from botbench.experiments.results.records import Contender, Experiment, Instance
from botbench.experiments.results.store import open_store, taking_turns
from tests.experiments.reporting.stores import fill

EXPERIMENT = Experiment("compare", "water", {})


def test_runs_of_an_earlier_version_are_hidden_but_kept(tmp_path):
    old, new, instance = (
        Contender("a", "old"),
        Contender("a", "new"),
        Instance(1, 0, "x", "water-1-0"),
    )
    with open_store(tmp_path) as store:
        store.begin(EXPERIMENT, [old], "")
        store.add_instances(EXPERIMENT, [(instance, "recipe")])
        store.add_run(old, instance, {"status": "crashed"}, {})
        store.add_run(old, instance, {"status": "optimal"}, {})
        store.begin(EXPERIMENT, [new], "")
        assert store.current_runs(EXPERIMENT) == []
    with open_store(tmp_path) as store:
        store.begin(EXPERIMENT, [old], "")
        assert [run.record for run in store.current_runs(EXPERIMENT)] == [{"status": "optimal"}]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "no results.sqlite"),
        (lambda path: None, "no run has been stored"),
        (lambda path: path.write_text("solver,size\n" * 100), "not a result store"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 3"), "format 3 is newer"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a botbench result store"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path, spoil, cause):
    with open_store(tmp_path):
        pass
    spoil(tmp_path / "results.sqlite")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=cause):
        report(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_record_that_strict_json_refuses_comes_back_whole(tmp_path):
    record = {"status": "crashed", "message": "half a pair: \ud800", "bound": float("inf")}
    fill(tmp_path, ["a"], [1], [0], record=lambda *_: record)
    with open_store(tmp_path) as store:
        assert store.current_runs(store.experiments()[0])[0].record == record


def test_a_folder_is_used_by_one_experiment_at_a_time(tmp_path):
    def give_up(message):
        raise TimeoutError

    with (
        taking_turns(tmp_path, give_up),
        pytest.raises(TimeoutError),
        taking_turns(tmp_path, give_up),
    ):
        pass
    with taking_turns(tmp_path, give_up):
        pass


def test_reading_changes_nothing_and_sees_what_a_running_command_has_stored(tmp_path):
    solver, instance = Contender("a", "a"), Instance(1, 0, "x", "water-1-0")
    with open_store(tmp_path) as store:
        store.begin(EXPERIMENT, [solver], "")
        store.add_instances(EXPERIMENT, [(instance, "recipe")])
        store.add_run(solver, instance, {"status": "feasible", "plan": [0, 1]}, {})
        with open_store(tmp_path, read_only=True) as reader:
            assert reader.run(solver, instance)["plan"] == [0, 1]
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with open_store(tmp_path, read_only=True) as reader:
        assert [run.record for run in reader.current_runs(EXPERIMENT)] == [{"status": "feasible"}]
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
