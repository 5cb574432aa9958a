"""Experiments that are killed, interrupted or started twice."""

import glob
import json
import random
import signal
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.experiments.support import (
    copy_plugins,
    lines,
    marked_processes,
    start,
    stored_runs,
    wait_for,
)


@pytest.fixture
def launch(tmp_path):
    copy_plugins(tmp_path)

    def run(*solvers, flags=()):
        options = "--sizes 6,7 --seeds 10 --jobs 2 --budget 500 --json"
        named = [f"--solver=my.py:{solver}" for solver in solvers]
        return start(tmp_path, "compare", "maze", *named, *options.split(), *flags)

    # A shell's background job ignores Ctrl-C, and would pass that on.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield run
    signal.signal(signal.SIGINT, handler)
    for process in marked_processes(tmp_path):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def places(command):
    output, errors = command.communicate()
    assert command.returncode == 0, errors
    return sorted((row["size"], row["seed"]) for row in map(json.loads, output.splitlines()))


EVERY_PLACE = [(size, seed) for size in (6, 7) for seed in range(10)]


@pytest.mark.long
def test_after_kills_at_random_moments_every_run_is_stored_once(launch, tmp_path):
    log, rng = tmp_path / "log", random.Random(0)
    solver = f"InOrder[log={log},sleep=0.05]"
    for runs_first in (0, 1, 5, 8):
        goal = len(lines(log)) + runs_first
        command = launch(solver)
        wait_for(lambda: len(lines(log)) >= goal or command.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.06) if runs_first else 0.6)
        command.kill()
        command.communicate()
        wait_for(lambda: not marked_processes(tmp_path))
    assert places(launch(solver)) == EVERY_PLACE
    assert stored_runs(tmp_path / "results") == 20
    assert len(lines(log)) < 34, "the runs that had ended were done again"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_keeps_what_ended_and_leaves_no_process(launch, tmp_path):
    command = launch("InOrder", f"Spins[log={tmp_path / 'log'}]")
    ended = [command.stdout.readline() for _ in range(10)]
    wait_for(lambda: lines(tmp_path / "log"))
    command.send_signal(signal.SIGINT)
    _, errors = command.communicate(timeout=60)
    assert command.returncode == 130
    assert "repeat the command" in errors
    assert "Traceback" not in errors
    assert not marked_processes(tmp_path)
    assert stored_runs(tmp_path / "results") == len(ended)


def test_a_killed_tournament_leaves_no_folder(tmp_path, monkeypatch):
    copy_plugins(tmp_path)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = start(tmp_path, "tournament", "maze", "--bot=my.py:Idle", "--seconds=80000")
    wait_for(lambda: glob.glob("*/.journal", root_dir=scratch))  # noqa: PTH207
    command.kill()
    command.communicate()
    wait_for(lambda: not marked_processes(tmp_path))
    assert not list(scratch.iterdir())


def test_two_commands_on_one_folder_take_turns(launch, tmp_path):
    solver = f"InOrder[log={tmp_path / 'log'},sleep=0.02]"
    commands = [launch(solver, flags=["--reuse"]) for _ in range(2)]
    assert [places(command) for command in commands] == [EVERY_PLACE] * 2
    assert stored_runs(tmp_path / "results") == len(lines(tmp_path / "log")) == 20
