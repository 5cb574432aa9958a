"""Running jobs on a Dask cluster: first the client's end, and then that of its workers.

Dask decides how many tasks run at once, and may allow more than there are cores. So each job
first claims a core among all of its experiment's processes on the host.
"""

import logging
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Container, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cloudpickle

from botbench.core.errors import Failure, InputError
from botbench.experiments.progress import Progress
from botbench.experiments.results.records import Record
from botbench.experiments.running.fingerprints import own_code
from botbench.experiments.running.jobs import CoreWorkers, Done, Job
from botbench.experiments.running.machine import claim, describe_machine, usable_cores

IDLE_SECONDS = 3.0
"""A client that is killed cannot say so. Its workers are closed when no job has come this long."""
CONNECT_SECONDS = 10
_MOST_IN_FLIGHT = 2000


class Cluster:
    def __init__(self, address: str, progress: Progress) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise Failure("--scheduler needs Dask: pip install 'dask[distributed]'") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, KeyError) as error:
            raise InputError(f"{address}: not a scheduler's address ({error})") from None
        except OSError:
            raise Failure(f"{address}: no Dask scheduler answers there") from None
        self._address, self._progress = address, progress
        self._session = uuid.uuid4().hex
        self._idle = True

    def run(self, jobs: list[Job]) -> Iterator[Done]:
        from distributed import as_completed

        self._idle = False
        try:
            if not self._client.nthreads():
                self._progress.note("the cluster has no workers yet; waiting for one")
            for first in range(0, len(jobs), _MOST_IN_FLIGHT):
                futures = {self._submit(job): job for job in jobs[first : first + _MOST_IN_FLIGHT]}
                # Dask could fetch the results, but then hangs if the scheduler dies meanwhile.
                for future in as_completed(list(futures), loop=self._client.loop):
                    yield Done(futures.pop(future), *_fetch(future))
        except (OSError, CancelledError):
            raise Failure(
                f"{self._address}: lost the scheduler; repeat the command to go on"
            ) from None
        self._idle = True

    def keep_only(self, keys: Container[str]) -> None:
        """The nodes end their workers themselves."""

    def close(self) -> None:
        # After an interruption the nodes notice by themselves that no more jobs come.
        if self._idle and self._client.status == "running":
            with suppress(OSError, TimeoutError):
                self._client.run(end_session, self._session, on_error="ignore")
        # Dask logs a lost scheduler at length, and the user has been told already.
        logger = logging.getLogger("distributed.client")
        logger.disabled, was_disabled = True, logger.disabled
        with suppress(OSError, TimeoutError):
            self._client.close(timeout=2)
        logger.disabled = was_disabled

    def _submit(self, job: Job) -> Any:
        # The job goes as bytes inside its task. Scattered data would be lost with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(
                run_job, self._session, code(), cloudpickle.dumps(job), pure=False
            )


def _fetch(future: Any) -> tuple[Any, Any]:
    if error := future.exception():
        return {"status": "crashed", "message": f"{type(error).__name__}: {error}"}, {}
    return future.result()


def code() -> str:
    """Client and workers must agree on this, or results would be stored under the wrong key."""
    return own_code("core", "pddl", "planning", "sim", "navigation", "adapters", "bots")


class _Session:
    def __init__(self) -> None:
        self.cores = {core: CoreWorkers(core) for core in usable_cores()}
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
    with _session(session_id) as session, ExitStack() as held:
        while (core := _free_core(session_id, session, job, held)) is None:
            time.sleep(0.02)
        return session.cores[core].run(job), machine


def end_session(session_id: str, idle_for: float = 0.0) -> bool:
    with _lock:
        session = _sessions.get(session_id)
        if session is None:
            return True
        if session.jobs or time.monotonic() - session.last_used < idle_for:
            return False
        del _sessions[session_id]
    for core in session.cores.values():
        core.close()
    return True


@contextmanager
def _session(session_id: str) -> Iterator[_Session]:
    with _lock:
        if session_id not in _sessions:
            _sessions[session_id] = _Session()
            threading.Thread(target=_end_when_idle, args=(session_id,), daemon=True).start()
        session = _sessions[session_id]
        session.jobs += 1
    try:
        yield session
    finally:
        with _lock:
            session.jobs -= 1
            session.last_used = time.monotonic()


def _end_when_idle(session_id: str) -> None:
    while not end_session(session_id, IDLE_SECONDS):
        time.sleep(0.2)


def _free_core(session_id: str, session: _Session, job: Job, held: ExitStack) -> int | None:
    with _lock:
        idle = [core for core in session.cores if core not in session.busy]
        for core in sorted(idle, key=lambda core: not session.cores[core].is_warm_for(job)):
            if claim(core, session_id, held):
                session.busy.add(core)
                held.callback(session.busy.remove, core)
                return core
    return None
