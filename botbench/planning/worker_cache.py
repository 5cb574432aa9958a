"""A built-in solver's worker stays warm for a moment, so that a loop of calls starts it once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botbench.planning.budget import SolverWorker
from botbench.planning.registry import resolve

IDLE_SECONDS = 3.0

_spares: dict[int, tuple[object, SolverWorker, threading.Timer]] = {}
"""At most one, under its process's id, since a forked process cannot talk to its parent's."""


@contextmanager
def borrowed_worker(solver: Any, memory_mb: int) -> Iterator[SolverWorker]:
    """Other people's code may be edited or keep state, so it gets a new worker each time."""
    spec = resolve(solver)
    purpose = spec, memory_mb, dict(os.environ)
    worker = _take(purpose) or SolverWorker(spec, memory_mb)
    try:
        yield worker
    except BaseException:
        worker.close()
        raise
    if spec.is_ours and worker.is_warm:
        _keep(purpose, worker)
    else:
        worker.close()


def close_spare() -> None:
    _take(None)


def _take(purpose: object) -> SolverWorker | None:
    if spare := _spares.pop(os.getpid(), None):
        kept_for, worker, timer = spare
        timer.cancel()
        if kept_for == purpose and worker.is_warm:
            return worker
        worker.close()
    return None


def _keep(purpose: object, worker: SolverWorker) -> None:
    timer = threading.Timer(IDLE_SECONDS, close_spare)
    timer.daemon = True
    if _spares.setdefault(os.getpid(), (purpose, worker, timer))[2] is timer:
        timer.start()
    else:  # Another thread has left one.
        worker.close()
