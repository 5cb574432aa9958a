"""Running jobs inside a Dask worker.

Dask decides how many tasks run at once, and may allow more than there are cores. So each job
first claims a core among all of its experiment's processes on the host.
"""

import pickle
import threading
import time
from contextlib import ExitStack
from typing import Any

from botbench.experiments.results.records import Record
from botbench.experiments.running.fingerprints import own_code
from botbench.experiments.running.jobs import Bench, Job
from botbench.experiments.running.machine import claim, describe_machine, usable_cores

IDLE_SECONDS = 3.0
"""A client that is killed cannot say so. Its workers are closed when no job has come this long."""


def code() -> str:
    """Client and workers must agree on this, or results would be stored under the wrong key."""
    return own_code("core", "pddl", "planning", "sim", "navigation", "adapters", "bots")


class _Session:
    def __init__(self) -> None:
        self.benches = {core: Bench(core) for core in usable_cores()}
        self.busy: set[int] = set()
        self.jobs = 0
        self.last_used = time.monotonic()


_sessions: dict[str, _Session] = {}
_lock = threading.Lock()


def run_job(session_id: str, client_code: str, payload: bytes) -> tuple[Record, dict[str, Any]]:
    machine = describe_machine()
    if client_code != code():
        message = f"{machine['host']} runs another version of botbench; install the same one there"
        return {"status": "unavailable", "message": message}, machine
    job = pickle.loads(payload)
    with ExitStack() as held:
        session = _enter(session_id, held)
        while (core := _free_core(session_id, session, job, held)) is None:
            time.sleep(0.02)
        return session.benches[core].run(job), machine


def end_session(session_id: str, idle_for: float = 0.0) -> bool:
    with _lock:
        session = _sessions.get(session_id)
        if session is None:
            return True
        if session.jobs or time.monotonic() - session.last_used < idle_for:
            return False
        del _sessions[session_id]
    for bench in session.benches.values():
        bench.close()
    return True


def _enter(session_id: str, held: ExitStack) -> _Session:
    with _lock:
        if session_id not in _sessions:
            _sessions[session_id] = _Session()
            threading.Thread(target=_end_when_idle, args=(session_id,), daemon=True).start()
        session = _sessions[session_id]
        session.jobs += 1
    held.callback(_leave, session)
    return session


def _leave(session: _Session) -> None:
    with _lock:
        session.jobs -= 1
        session.last_used = time.monotonic()


def _end_when_idle(session_id: str) -> None:
    while not end_session(session_id, IDLE_SECONDS):
        time.sleep(0.2)


def _free_core(session_id: str, session: _Session, job: Job, held: ExitStack) -> int | None:
    with _lock:
        idle = [core for core in session.benches if core not in session.busy]
        for core in sorted(idle, key=lambda core: not session.benches[core].is_warm_for(job)):
            if claim(core, session_id, held):
                session.busy.add(core)
                held.callback(session.busy.remove, core)
                return core
    return None
