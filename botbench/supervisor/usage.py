"""What a worker used during one run, and whether other processes had its core meanwhile."""

import io
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from botbench.supervisor.processes import ProcessTree, read_proc

_FIRST_LOOK_SECONDS = 0.025
_LOOK_SECONDS = 0.1


class Usage(NamedTuple):
    cpu_seconds: float
    peak_mb: float
    lost_seconds: float
    """How long it was ready to run while others had its core. Only Linux tells."""


class _Reading(NamedTuple):
    cpu_seconds: float
    peak_bytes: int
    threads: dict[str, tuple[float, float]]
    """How long each has run, and how long it has waited for a core."""


class Meter:
    """Measures a tree of processes from now on. Call `look` whenever `next_look` has come.

    A process that ends takes its figures with it, but for the CPU time. Hence the looks.
    """

    def __init__(self, tree: ProcessTree, core: int | None) -> None:
        self._tree, self._core = tree, core
        tree.refresh()
        for process in tree.members:
            with suppress(OSError), io.FileIO(f"/proc/{process.pid}/clear_refs", "w") as control:
                control.write(b"5")  # Resets the peak.
        self._first = self._latest = _read(tree.members)
        self._core_times: tuple[float, float] | None = None
        self._began = time.perf_counter()
        self.next_look = self._began + _FIRST_LOOK_SECONDS

    def look(self) -> None:
        self._core_times = self._core_times or _idle_and_stolen(self._core)
        self._tree.refresh()
        self._update()
        now = time.perf_counter()
        self.next_look = now + min(_LOOK_SECONDS, now - self._began)

    def usage(self) -> Usage:
        seconds = time.perf_counter() - self._began
        idle = stolen = 0.0
        if self._core_times:
            self._tree.refresh()
            idle, stolen = _since(self._core_times, _idle_and_stolen(self._core))
        self._update()
        cpu_seconds = self._latest.cpu_seconds - self._first.cpu_seconds
        # Waiting alone may be for its own threads, and a busy core alone may be while it slept.
        lost = min(self._waited(cpu_seconds) + stolen, seconds - cpu_seconds - idle)
        return Usage(cpu_seconds, self._latest.peak_bytes / 2**20, max(0.0, lost))

    def _update(self) -> None:
        old, new = self._latest, _read(self._tree.members)
        self._latest = _Reading(
            max(old.cpu_seconds, new.cpu_seconds),
            max(old.peak_bytes, new.peak_bytes),
            old.threads | new.threads,
        )

    def _waited(self, cpu_seconds: float) -> float:
        """Threads that came and went between two looks are taken to have fared like the rest."""
        spans = [
            _since(self._first.threads.get(thread, (0, 0)), times)
            for thread, times in self._latest.threads.items()
        ]
        ran, waited = sum(span[0] for span in spans), sum(span[1] for span in spans)
        return waited * max(1, cpu_seconds / ran) if ran else waited


def _since(then: tuple[float, float], now: tuple[float, float]) -> tuple[float, float]:
    return now[0] - then[0], now[1] - then[1]


def _idle_and_stolen(core: int | None) -> tuple[float, float]:
    """Time is stolen from a virtual machine when its host runs something else."""
    if core is not None:
        with suppress(OSError), Path("/proc/stat").open() as lines:
            for name, *ticks in map(str.split, lines):
                if name == f"cpu{core}":
                    tick = 1 / os.sysconf("SC_CLK_TCK")
                    return (int(ticks[3]) + int(ticks[4])) * tick, int(ticks[7]) * tick
    return 0.0, 0.0


def _read(processes: list[psutil.Process]) -> _Reading:
    cpu_seconds, peak_bytes = 0.0, 0
    threads: dict[str, tuple[float, float]] = {}
    for process in processes:
        with suppress(psutil.Error, OSError):
            each = _read_linux(process.pid) if sys.platform == "linux" else _read_anywhere(process)
            cpu_seconds += each.cpu_seconds
            peak_bytes += each.peak_bytes
            threads |= each.threads
    return _Reading(cpu_seconds, peak_bytes, threads)


def _read_anywhere(process: psutil.Process) -> _Reading:
    return _Reading(sum(process.cpu_times()[:4]), process.memory_info().rss, {})


def _read_linux(pid: int) -> _Reading:
    """The CPU time includes that of the children that have ended."""
    own = time.clock_gettime(~pid << 3 | 2)  # The clock that `clock_getcpuclockid` names.
    children = sum(map(int, read_proc(f"{pid}/stat").rpartition(b")")[2].split()[13:15]))
    peak_kb = read_proc(f"{pid}/status").partition(b"VmHWM:")[2].partition(b"kB")[0]
    threads = {}
    for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
        with suppress(OSError, ValueError):
            ran, waited, _ = read_proc(f"{pid}/task/{thread}/schedstat").split()
            threads[thread] = int(ran) / 1e9, int(waited) / 1e9
    return _Reading(own + children / os.sysconf("SC_CLK_TCK"), 1024 * int(peak_kb or 0), threads)
