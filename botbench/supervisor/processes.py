"""Finding and killing everything that a process has started."""

import ctypes
import os
import sys
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, keep detached processes among our descendants when their parents exit."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants(root: psutil.Process) -> list[psutil.Process]:
    try:
        return root.children(recursive=True)
    except psutil.Error:
        return []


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
