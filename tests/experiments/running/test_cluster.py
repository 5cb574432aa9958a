"""A real scheduler and two real workers, on loopback."""

import json
import socket
import subprocess
from contextlib import suppress

import psutil
import pytest

from botbench import compare, tournament
from botbench.core.errors import Failure
from botbench.experiments.progress import Progress
from botbench.experiments.running import cluster as client_end
from tests.experiments.support import (
    copy_plugins,
    lines,
    marked_processes,
    start,
    stored_runs,
    wait_for,
)

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.long


class Dask:
    def __init__(self, folder):
        self.folder = folder
        file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", "--scheduler-file", file
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = [
            self._start("worker", self.address, "--nthreads=1", "--no-nanny", "--local-directory=.")
            for _ in range(2)
        ]
        with distributed.Client(self.address) as client:
            client.wait_for_workers(2)

    def _start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = "--host=127.0.0.1", "--no-dashboard"
        return start(self.folder, *arguments, *options, module="dask", **quiet)

    def solver_processes(self):
        own = {process.pid for process in (self.scheduler, *self.workers)}
        return [process for process in marked_processes(self.folder) if process.pid not in own]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    try:
        started = Dask(folder)
        yield started
    finally:
        for process in marked_processes(folder):
            with suppress(psutil.Error):
                process.kill()
                process.wait()


def test_plug_in_files_travel_to_the_workers(dask, tmp_path):
    class RemovesTheFiles(Progress):
        def running(self, title):
            for file in tmp_path.glob("*.py"):
                file.unlink()

    copy_plugins(tmp_path)
    (tmp_path / "top.py").write_text("from my import InOrder, Segfaults\n")
    solvers = [f"{tmp_path}/top.py:{name}" for name in ("InOrder", "Segfaults")]
    options = {"sizes": [6, 8], "seeds": 2, "budget": 60}
    here = compare("maze", solvers[:1], **options)
    there = compare("maze", solvers, scheduler=dask.address, progress=RemovesTheFiles(), **options)
    assert [run.cost for run in there.standings[0].runs] == [run.cost for run in here.runs]
    assert [run.status for run in there.standings[1].runs] == ["crashed"] * 2
    assert not dask.solver_processes()


def test_a_tournament_runs_there_too(dask, tmp_path):
    bot = f"{copy_plugins(tmp_path)}:Idle"
    runs = tournament("lava", [bot], seeds=1, seconds=5, scheduler=dask.address).runs
    assert [(run.status, run.seconds) for run in runs] == [("finished", 5)]


def test_the_loss_of_the_client_and_then_of_a_worker_loses_no_run(dask, tmp_path):
    copy_plugins(tmp_path)
    log = tmp_path / "log"
    options = f"--sizes 6 --seeds 16 --budget 60 --json --scheduler {dask.address}".split()
    arguments = "compare", "maze", f"--solver=my.py:InOrder[log={log},sleep=0.2]", *options

    command = start(tmp_path, *arguments)
    wait_for(lambda: len(lines(log)) >= 3)
    command.kill()
    command.communicate()
    wait_for(lambda: not dask.solver_processes())

    done = len(lines(log))
    command = start(tmp_path, *arguments)
    wait_for(lambda: len(lines(log)) > done)
    solver = psutil.Process(int(lines(log)[-1].split()[-1]))
    above = {process.pid for process in solver.parents()}
    next(worker for worker in dask.workers if worker.pid in above).kill()
    output, errors = command.communicate()
    assert command.returncode == 0, errors
    rows = [json.loads(line) for line in output.splitlines()]
    assert sorted((row["seed"], row["status"]) for row in rows) == [
        (n, "feasible") for n in range(16)
    ]
    assert stored_runs(tmp_path / "results") == 16
    wait_for(lambda: not dask.solver_processes())


def test_the_loss_of_the_scheduler_is_one_line(dask, tmp_path):
    """This ends the cluster, so it comes after the tests that use it."""
    copy_plugins(tmp_path)
    log = tmp_path / "log"
    solver = f"--solver=my.py:InOrder[log={log},sleep=0.2]"
    command = start(tmp_path, "compare", "maze", solver, "--seeds=50", "--scheduler", dask.address)
    wait_for(lambda: len(lines(log)) >= 3)
    dask.scheduler.kill()
    _, errors = command.communicate(timeout=60)
    assert command.returncode == 1
    assert "lost the scheduler" in errors.splitlines()[-1]
    assert "Traceback" not in errors, errors
    wait_for(lambda: not dask.solver_processes())


def test_an_address_where_nothing_listens_is_a_failure(monkeypatch):
    monkeypatch.setattr(client_end, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused, pytest.raises(Failure, match="no Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        compare("maze", "held-karp", sizes=[5], scheduler=f"127.0.0.1:{unused.getsockname()[1]}")
