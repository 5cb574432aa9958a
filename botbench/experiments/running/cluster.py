"""Running jobs on a Dask cluster: the client's end. `dask_worker.py` holds the workers' end."""

import logging
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import cloudpickle

from botbench.core.errors import Failure, InputError
from botbench.experiments.progress import Progress
from botbench.experiments.running import dask_worker
from botbench.experiments.running.jobs import Done, Job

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

    def close(self) -> None:
        # After an interruption the nodes notice by themselves that no more jobs come.
        if self._idle and self._client.status == "running":
            with suppress(OSError, TimeoutError):
                self._client.run(dask_worker.end_session, self._session, on_error="ignore")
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
                dask_worker.run_job,
                self._session,
                dask_worker.code(),
                cloudpickle.dumps(job),
                pure=False,
            )


def _fetch(future: Any) -> tuple[Any, Any]:
    if error := future.exception():
        return {"status": "crashed", "message": f"{type(error).__name__}: {error}"}, {}
    return future.result()
