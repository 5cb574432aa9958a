"""Running jobs on this machine, one core for each."""

import queue
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack

from botbench.experiments.running.jobs import Bench, Done, Job
from botbench.experiments.running.machine import choose_cores, describe_machine


class Pool:
    """A thread for each core hands jobs to that core's workers, and only waits for them."""

    def __init__(self, jobs: int) -> None:
        self._claims = ExitStack()
        self._benches = [Bench(core) for core in choose_cores(jobs, self._claims)]
        self._threads: list[threading.Thread] = []
        self._waiting: dict[str, deque[Job]] = {}
        self._lock = threading.Lock()

    def run(self, jobs: list[Job]) -> Iterator[Done]:
        machine = describe_machine()
        for job in jobs:
            self._waiting.setdefault(job.fingerprint, deque()).append(job)
        for bench in self._benches:
            bench.keep_only(self._waiting)
        ended: queue.SimpleQueue = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._work, args=(bench, ended), daemon=True)
            for bench in self._benches
        ]
        for thread in self._threads:
            thread.start()
        for _ in jobs:
            outcome = ended.get()
            if isinstance(outcome, Exception):
                raise outcome
            job, record = outcome
            yield Done(job, record, machine)
        for thread in self._threads:
            thread.join()

    def close(self) -> None:
        with self._lock:
            self._waiting.clear()
        # A job that loses its worker may start another, so keep killing until it has returned.
        while busy := [thread for thread in self._threads if thread.is_alive()]:
            for bench in self._benches:
                bench.interrupt()
            busy[0].join(0.02)
        for bench in self._benches:
            bench.close()
        self._claims.close()

    def _work(self, bench: Bench, ended: queue.SimpleQueue) -> None:
        try:
            while job := self._take(bench):
                ended.put((job, bench.run(job)))
        except Exception as error:
            ended.put(error)

    def _take(self, bench: Bench) -> Job | None:
        """Prefer a contender that is warm here, and then one that is warm nowhere."""

        def reluctance(line: deque[Job]) -> tuple[bool, bool]:
            warm_elsewhere = any(other.is_warm_for(line[0]) for other in self._benches)
            return not bench.is_warm_for(line[0]), warm_elsewhere

        with self._lock:
            lines = [line for line in self._waiting.values() if line]
            if not lines:
                self._waiting.clear()
                return None
            return min(lines, key=reluctance).popleft()
