"""Starting experiments as users do, and watching the processes that they start."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

PATIENCE = 120


def copy_plugins(folder):
    return Path(shutil.copy(Path(__file__).with_name("plugins.py"), folder / "my.py"))


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def lines(log):
    return log.read_text().splitlines() if log.exists() else []


def stored_runs(out):
    """Without the reference answers."""
    query = "SELECT count(*) FROM current_runs WHERE name NOT LIKE 'the refere%'"
    with closing(sqlite3.connect(out / "results.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute(query).fetchone()[0]


def start(folder, *arguments, module="botbench", **options):
    """Everything that the command starts inherits the folder as a mark."""
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TEST_MARK": str(folder)},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
    )


def marked_processes(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TEST_MARK") == str(folder):
                found.append(process)
    return found


@contextmanager
def busy_core(processes=2):
    """Yield a core that other processes keep busy."""
    core = max(os.sched_getaffinity(0))
    spin = (
        f"import os\nos.sched_setaffinity(0, [{core}])\nwhile os.getppid() == {os.getpid()}: pass"
    )
    # Linux may share a core among sessions, and not among processes.
    command = [sys.executable, "-S", "-c", spin]
    hogs = [subprocess.Popen(command, start_new_session=True) for _ in range(processes)]
    try:
        yield core
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
