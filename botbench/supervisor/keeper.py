"""The small process that stands between a worker and its owner.

A worker stuck in native code cannot notice that its owner was killed, and a killed owner cannot
clean up. The keeper outlasts both: it watches the owner and the worker's memory, and whatever
ends the worker, it kills all that the worker started and removes the scratch folder.
"""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from botbench.supervisor.processes import ProcessTree, adopt_orphans, end_own_descendants

OUT_OF_MEMORY = 251
KILLED_BY_SIGNAL = 128
"""Exit statuses. The signal's number is added to the second."""

_LOOK_SECONDS = 0.05
_IDLE_PER_BUSY = 30
"""Looking takes longer on a machine with many processes, so the keeper looks less often there."""


def keep(owner: int, scratch: str, memory_mb: int, core: int) -> int:
    adopt_orphans()
    try:
        owner_process = psutil.Process(owner)
        command = [sys.executable, "-P", "-u", "-m", "botbench.supervisor.channel"]
        with _pinned(core):
            worker = subprocess.Popen(command, cwd=scratch, start_new_session=True)
        return _watch(worker, owner_process, memory_mb * 2**20)
    finally:
        end_own_descendants()
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _pinned(core: int) -> Iterator[None]:
    """The worker inherits the core. The keeper leaves it again, so as to take none of its time."""
    if core < 0 or not hasattr(os, "sched_setaffinity"):
        yield
        return
    anywhere = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, {core})
    yield
    os.sched_setaffinity(0, anywhere)


def _watch(worker: subprocess.Popen[bytes], owner: psutil.Process, memory_limit: int) -> int:
    waiter = threading.Thread(target=worker.wait, daemon=True)
    waiter.start()
    tree = ProcessTree(os.getpid())
    while waiter.is_alive() and _is_alive(owner):
        began = time.process_time()
        if _memory_in_use(tree) > memory_limit:
            return OUT_OF_MEMORY
        waiter.join(max(_LOOK_SECONDS, _IDLE_PER_BUSY * (time.process_time() - began)))
    status = worker.returncode or 0
    return status if status >= 0 else KILLED_BY_SIGNAL - status


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _memory_in_use(tree: ProcessTree) -> int:
    """Resident memory. A limit on address space would stop Java from starting at all."""
    tree.refresh()
    total = 0
    for process in tree.members:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


if __name__ == "__main__":
    owner, scratch, memory_mb, core = sys.argv[1:]
    os._exit(keep(int(owner), scratch, int(memory_mb), int(core)))
