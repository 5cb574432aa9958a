"""Jobs, and running them on this machine, one core for each."""

import queue
import shutil
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Container, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from botbench.core.errors import InputError
from botbench.experiments.results.records import Contender, Instance, Record
from botbench.experiments.running.fingerprints import Snapshot
from botbench.experiments.running.machine import choose_cores, claim, describe_machine, idle_cores
from botbench.planning.plugins import Plugin


class Launcher(Protocol):
    """How a contender is run. It is sent to the machine that runs it."""

    @property
    def contender(self) -> Contender: ...

    @property
    def snapshots(self) -> tuple[Snapshot, ...]: ...

    @property
    def worker_key(self) -> str:
        """Launchers with the same key share their warm workers."""

    def open(self, plugins: list[Plugin], core: int) -> Any:
        """Start a worker, which has `close()`, with the snapshots' plug-ins."""

    def run(self, worker: Any, plugins: list[Plugin], content: Any, seed: int) -> Record:
        """The record's `files`, by their paths in the output folder, are written there."""


@dataclass(frozen=True, eq=False)
class Job:
    launcher: Launcher
    instance: Instance
    content: Any

    @property
    def worker_key(self) -> str:
        return self.launcher.worker_key


class Done(NamedTuple):
    job: Job
    record: Record
    machine: dict[str, Any]


class CoreWorkers:
    """The warm workers that are pinned to one core."""

    def __init__(self, core: int) -> None:
        self.core = core
        self._workers: dict[str, tuple[list[bool], Any]] = {}
        self._spare_folder = Path(tempfile.gettempdir(), f"botbench-{uuid.uuid4().hex}")

    def is_warm_for(self, job: Job) -> bool:
        return job.worker_key in self._workers

    def run(self, job: Job) -> Record:
        plugins = [snapshot.placed(self._spare_folder) for snapshot in job.launcher.snapshots]
        try:
            worker = self._worker_for(job, plugins)
            return job.launcher.run(worker, plugins, job.content, job.instance.seed)
        except InputError as error:  # A plug-in's mistake that shows only now stops no other.
            return {"status": "crashed", "message": str(error)}

    def keep_only(self, keys: Container[str]) -> None:
        for key in list(self._workers):
            if key not in keys:
                self._workers.pop(key)[1].close()

    def interrupt(self) -> None:
        """Kill the workers from another thread, so that a `run` in progress returns."""
        for _, worker in list(self._workers.values()):
            worker.close()

    def close(self) -> None:
        self.keep_only(())
        shutil.rmtree(self._spare_folder, ignore_errors=True)

    def _worker_for(self, job: Job, plugins: list[Plugin]) -> Any:
        """A worker that loaded a file before it was edited must not load it again."""
        pairs = zip(plugins, job.launcher.snapshots, strict=True)
        copied = [plugin is not snapshot.plugin for plugin, snapshot in pairs]
        if self.is_warm_for(job):
            was_copied, worker = self._workers[job.worker_key]
            if was_copied == copied:
                return worker
            worker.close()
        worker = job.launcher.open(plugins, self.core)
        self._workers[job.worker_key] = copied, worker
        return worker


class Pool:
    """A thread for each core hands jobs to that core's workers, and only waits for them."""

    def __init__(self, jobs: int) -> None:
        self._jobs, self._claims = jobs, ExitStack()
        self._cores: list[CoreWorkers] = []
        self._threads: list[threading.Thread] = []
        self._waiting: dict[str, deque[Job]] = {}
        self._lock = threading.Lock()

    def run(self, jobs: list[Job]) -> Iterator[Done]:
        """Yield each job as it ends."""
        # Not before now, since the command may have waited for its folder.
        self._cores = self._cores or [*map(CoreWorkers, choose_cores(self._jobs, self._claims))]
        for job in jobs:
            self._waiting.setdefault(job.worker_key, deque()).append(job)
        ended: queue.SimpleQueue = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._work, args=(core, ended), daemon=True)
            for core in self._cores
        ]
        for thread in self._threads:
            thread.start()
        for _ in jobs:
            outcome = ended.get()
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome
        for thread in self._threads:
            thread.join()

    def keep_only(self, keys: Container[str]) -> None:
        for core in self._cores:
            core.keep_only(keys)

    def leave_busy_cores(self) -> None:
        """A process that is pinned like ours does not make way, so ours move if they can."""
        idle = idle_cores()
        spare = (core for core in idle if claim(core, "local", self._claims))
        for place, workers in enumerate(self._cores):
            if workers.core not in idle and (core := next(spare, None)) is not None:
                workers.close()
                self._cores[place] = CoreWorkers(core)

    def close(self) -> None:
        """End every worker. Closing twice is harmless."""
        with self._lock:
            self._waiting.clear()
        # A job that loses its worker may start another, so keep killing until it has returned.
        while busy := [thread for thread in self._threads if thread.is_alive()]:
            for core in self._cores:
                core.interrupt()
            busy[0].join(0.02)
        for core in self._cores:
            core.close()
        self._claims.close()

    def _work(self, core: CoreWorkers, ended: queue.SimpleQueue) -> None:
        try:
            while job := self._take(core):
                ended.put(Done(job, core.run(job), describe_machine()))
        except Exception as error:
            ended.put(error)

    def _take(self, core: CoreWorkers) -> Job | None:
        """Prefer a contender that is warm here, and then one that is warm nowhere."""

        def reluctance(line: deque[Job]) -> tuple[bool, bool]:
            warm_elsewhere = any(other.is_warm_for(line[0]) for other in self._cores)
            return not core.is_warm_for(line[0]), warm_elsewhere

        with self._lock:
            lines = [line for line in self._waiting.values() if line]
            if not lines:
                self._waiting.clear()
                return None
            return min(lines, key=reluctance).popleft()
