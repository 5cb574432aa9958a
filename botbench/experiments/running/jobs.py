"""One core with the warm workers that are pinned to it, and the jobs that run there."""

import shutil
import tempfile
import uuid
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from botbench.core.errors import InputError
from botbench.experiments.results.records import Contender, Instance, Record
from botbench.experiments.running.fingerprints import Snapshot
from botbench.planning.plugins import Plugin


class Entrant(Protocol):
    """How a contender is run. It is sent to the machine that runs it."""

    @property
    def contender(self) -> Contender: ...

    @property
    def snapshots(self) -> tuple[Snapshot, ...]: ...

    def open(self, plugins: list[Plugin], core: int) -> Any:
        """Start a worker, which has `close()`, with the snapshots' plug-ins."""

    def run(self, worker: Any, content: Any, seed: int) -> Record: ...


@dataclass(frozen=True, eq=False)
class Job:
    entrant: Entrant
    instance: Instance
    content: Any

    @property
    def fingerprint(self) -> str:
        return self.entrant.contender.fingerprint


class Done(NamedTuple):
    job: Job
    record: Record
    machine: dict[str, Any]


class Executor(Protocol):
    def run(self, jobs: list[Job]) -> Iterator[Done]:
        """Yield each job as it ends."""

    def close(self) -> None:
        """End every worker. Closing twice is harmless."""


class Bench:
    def __init__(self, core: int) -> None:
        self._core = core
        self._workers: dict[str, tuple[list[Plugin], Any]] = {}
        self._spare_folder = Path(tempfile.gettempdir(), f"botbench-{uuid.uuid4().hex}")

    def is_warm_for(self, job: Job) -> bool:
        return job.fingerprint in self._workers

    def run(self, job: Job) -> Record:
        try:
            return job.entrant.run(self._worker_for(job), job.content, job.instance.seed)
        except InputError as error:  # A plug-in's mistake that shows only now stops no other.
            return {"status": "crashed", "message": str(error)}

    def keep_only(self, fingerprints: Container[str]) -> None:
        for fingerprint in list(self._workers):
            if fingerprint not in fingerprints:
                self._workers.pop(fingerprint)[1].close()

    def interrupt(self) -> None:
        """Kill the workers from another thread, so that a `run` in progress returns."""
        for _, worker in list(self._workers.values()):
            worker.close()

    def close(self) -> None:
        self.keep_only(())
        shutil.rmtree(self._spare_folder, ignore_errors=True)

    def _worker_for(self, job: Job) -> Any:
        plugins = [snapshot.placed(self._spare_folder) for snapshot in job.entrant.snapshots]
        if self.is_warm_for(job):
            loaded, worker = self._workers[job.fingerprint]
            if [each.file for each in loaded] == [each.file for each in plugins]:
                return worker
            worker.close()
        worker = job.entrant.open(plugins, self._core)
        self._workers[job.fingerprint] = plugins, worker
        return worker
