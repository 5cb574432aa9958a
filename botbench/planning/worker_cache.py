"""A built-in solver's worker stays warm for a moment, so that a loop of calls starts it once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from botbench.planning.budget import SolverWorker
from botbench.planning.registry import resolve

IDLE_SECONDS = 3.0


@dataclass
class _Spare:
    purpose: tuple[Any, ...]
    worker: SolverWorker
    timer: threading.Timer


_spares: dict[int, _Spare] = {}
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


def _take(purpose: tuple[Any, ...] | None) -> SolverWorker | None:
    spare = _spares.pop(os.getpid(), None)
    if spare is None:
        return None
    spare.timer.cancel()
    if spare.purpose == purpose and spare.worker.is_warm:
        return spare.worker
    spare.worker.close()
    return None


def _keep(purpose: tuple[Any, ...], worker: SolverWorker) -> None:
    spare = _Spare(purpose, worker, threading.Timer(IDLE_SECONDS, close_spare))
    spare.timer.daemon = True
    if _spares.setdefault(os.getpid(), spare) is spare:
        spare.timer.start()
    else:  # Another thread has left one.
        worker.close()
