"""The machine that a run is timed on: its description and its cores."""

import os
import platform
import socket
import sys
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

_PACKAGES = (
    "botbench", "numpy", "numba", "scipy", "highspy", "ortools", "pyperplan", "python-tsp",
)  # fmt: skip
_IDLE_SECONDS, _IDLE_PERCENT = 0.1, 30


@cache
def describe_machine() -> dict[str, Any]:
    packages = {}
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            packages[name] = version(name)
    return {
        "host": platform.node(),
        "processor": _processor(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": platform.platform(),
        "python": platform.python_version(),
        "packages": packages,
    }


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def usable_cores() -> list[int]:
    """The cores that this process may use, with second threads of a physical core last."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0), key=lambda core: (_is_second_thread(core), core))
    return list(range(os.cpu_count() or 1))


def _is_second_thread(core: int) -> bool:
    try:
        siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
        return int(siblings.read_text().replace("-", ",").split(",")[0]) != core
    except (OSError, ValueError):
        return False


def claim(core: int, group: str, claims: ExitStack) -> bool:
    """Mark a core as taken among the processes of a group, until `claims` closes.

    Only Linux pins runs to cores. The mark is an abstract socket name, which nothing listens on,
    leaves no file and ends with its process.
    """
    if sys.platform != "linux":
        return True
    mark = socket.socket(socket.AF_UNIX)
    try:
        mark.bind(f"\0botbench-{group}-core-{core}")
    except OSError:
        mark.close()
        return False
    claims.enter_context(mark)
    return True


def choose_cores(count: int, claims: ExitStack) -> list[int]:
    """Up to `count` cores, preferring those that no other experiment has claimed."""
    free: list[int] = []
    taken: list[int] = []
    for core in usable_cores():
        if len(free) < count:
            (free if claim(core, "local", claims) else taken).append(core)
    return (free + taken)[:count]


def idle_cores() -> list[int]:
    """The usable cores that have had next to nothing to do for a moment."""
    percents = psutil.cpu_percent(_IDLE_SECONDS, percpu=True)
    return [
        core for core in usable_cores() if max(percents[core:][:1], default=100) < _IDLE_PERCENT
    ]
