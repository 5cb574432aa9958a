"""Finding and killing everything that a process has started."""

import ctypes
import os
import sys
import time
from collections import defaultdict
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_FRESH_SECONDS = 0.02
"""Fast runs in a row share one look at the list of processes."""


def adopt_orphans() -> None:
    """On Linux, keep detached processes among our descendants when their parents exit."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants(root: psutil.Process) -> list[psutil.Process]:
    try:
        return root.children(recursive=True)
    except psutil.Error:
        return []


def read_proc(name: str) -> bytes:
    """A short file of Linux's /proc. `pathlib` would take three times as long, on every run."""
    descriptor = os.open(f"/proc/{name}", os.O_RDONLY)
    try:
        return os.read(descriptor, 8192)
    finally:
        os.close(descriptor)


class ProcessTree:
    """A process's descendants, cheap to keep up to date: only new processes are examined."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._members: dict[int, psutil.Process] = {}
        self._seen: set[int] = set()
        self._fresh_until = 0.0

    @property
    def members(self) -> list[psutil.Process]:
        """As of the last `refresh`. Some may have ended."""
        return list(self._members.values())

    def refresh(self) -> None:
        if time.monotonic() < self._fresh_until:
            return
        self._fresh_until = time.monotonic() + _FRESH_SECONDS
        pids = set(psutil.pids())
        self._members = {pid: each for pid, each in self._members.items() if pid in pids}
        children = defaultdict(list)
        for pid in pids - self._seen:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                children[process.ppid()].append(process)
        self._seen = pids
        parents = [self._root, *self._members]
        while parents:
            for child in children.pop(parents.pop(), ()):
                self._members[child.pid] = child
                parents.append(child.pid)


def kill_descendants(root: psutil.Process) -> None:
    """Look again after each round, since a process may start another just before it dies."""
    killed: set[psutil.Process] = set()
    while fresh := set(descendants(root)) - killed:
        for process in fresh:
            with suppress(psutil.Error):
                process.kill()
        killed |= fresh


def end_own_descendants() -> None:
    """Kill and collect them. With no children, as usual, this is one system call."""
    if sys.platform == "win32":
        kill_descendants(psutil.Process())
        return
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        while True:
            kill_descendants(psutil.Process())
            os.waitpid(-1, 0)
