"""A supervised process for code that may hang, crash or misbehave: the owner's end."""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

import cloudpickle
import psutil

from botbench.core.errors import InputError
from botbench.supervisor.channel import read_frame, write_frame
from botbench.supervisor.keeper import KILLED_BY_SIGNAL, OUT_OF_MEMORY
from botbench.supervisor.processes import ProcessTree, kill_descendants
from botbench.supervisor.usage import Meter

DEFAULT_MEMORY_MB = 4096
_OUTPUT_BYTES = 4000
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")
}
_Inbox = queue.SimpleQueue[tuple[bytes, float] | None]


class WorkerDied(Exception):
    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        """`crashed` or `out_of_memory`."""
        self.reason = reason


class Worker:
    """Runs `function(channel, *arguments)` in its own process and scratch folder.

    Threads move the bytes, so no call here waits on the worker for longer than it is told to.
    """

    def __init__(
        self,
        function: Callable[..., None],
        *arguments: Any,
        memory_mb: int = DEFAULT_MEMORY_MB,
        core: int | None = None,
    ) -> None:
        if memory_mb <= 0:
            raise InputError(f"the memory limit must be above 0 MB, not {memory_mb}")
        self._memory_mb, self._core = memory_mb, core
        self.arrival = 0.0
        """When the message that was received last arrived, by `time.perf_counter`."""
        self._inbox: _Inbox = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output = bytearray()
        self.send([str(Path(folder).absolute()) for folder in sys.path])
        self.send((function, arguments))
        self.folder = Path(tempfile.mkdtemp(prefix="botbench-"))
        self._keeper = _start_keeper(str(self.folder), memory_mb, core)
        self._tree = ProcessTree(self._keeper.pid)
        self._stop = weakref.finalize(
            self, _stop, self._keeper, self._outbox, self.folder, os.getpid()
        )
        _in_background(_pass_out, self._outbox, self._keeper.stdin)
        _in_background(_pass_in, self._keeper.stdout, self._inbox)
        self._listener = _in_background(_keep_tail, self._keeper.stderr, self._output)

    def send(self, message: Any) -> None:
        self._outbox.put(cloudpickle.dumps(message))

    def receive(self, timeout: float) -> Any:
        try:
            message = self._inbox.get(timeout=min(max(timeout, 0), threading.TIMEOUT_MAX))
        except queue.Empty:
            raise TimeoutError from None
        if message is None:
            self._inbox.put(None)
            raise self._death()
        payload, self.arrival = message
        return pickle.loads(payload)

    def meter(self) -> Meter:
        """Start to measure what it uses, with all that it starts."""
        return Meter(self._tree, self._core)

    @property
    def output(self) -> str:
        """The end of what the worker has printed."""
        return bytes(self._output).decode(errors="replace")

    def clear_output(self) -> None:
        self._output.clear()

    def kill(self) -> None:
        """Kill it and all that it started, without waiting for their memory to be freed."""
        _kill(self._keeper)

    def close(self) -> None:
        """Kill it, and wait until its processes and its folder are gone."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _death(self) -> WorkerDied:
        status = self._keeper.wait()
        self._listener.join(0.5)
        if status == OUT_OF_MEMORY:
            return WorkerDied("out_of_memory", f"used more than its {self._memory_mb} MB")
        if status - KILLED_BY_SIGNAL in list(signal.Signals):
            name = signal.Signals(status - KILLED_BY_SIGNAL).name
            return WorkerDied("crashed", f"killed by {name}")
        last_line = self.output.strip().rpartition("\n")[2][-200:]
        return WorkerDied("crashed", f"exited with status {status}: {last_line}".rstrip(": "))


def _start_keeper(scratch: str, memory_mb: int, core: int | None) -> subprocess.Popen[bytes]:
    settings = (os.getpid(), scratch, memory_mb, -1 if core is None else core)
    own_folder = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "botbench.supervisor.keeper", *map(str, settings)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | own_folder | {"PYTHONIOENCODING": "utf-8:replace"},
        # Ctrl-C must reach the owner alone, or the keeper would die before it cleans up.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _kill(keeper: subprocess.Popen[bytes]) -> None:
    if keeper.poll() is None:
        with suppress(psutil.Error):
            kill_descendants(psutil.Process(keeper.pid))


def _stop(
    keeper: subprocess.Popen[bytes],
    outbox: queue.SimpleQueue[bytes | None],
    folder: Path,
    owner: int,
) -> None:
    if os.getpid() != owner:  # A fork of the owner is exiting.
        return
    outbox.put(None)
    while keeper.poll() is None:  # A keeper that is still starting has no worker to kill yet.
        _kill(keeper)
        with suppress(subprocess.TimeoutExpired):
            keeper.wait(0.05)
    shutil.rmtree(folder, ignore_errors=True)  # On Windows, our open files stop the keeper's try.


def _in_background(function: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _pass_out(outbox: queue.SimpleQueue[bytes | None], stream: IO[bytes]) -> None:
    with suppress(OSError), stream:
        while payload := outbox.get():
            write_frame(stream, payload)


def _pass_in(stream: IO[bytes], inbox: _Inbox) -> None:
    with suppress(EOFError, OSError), stream:
        while True:
            inbox.put((read_frame(stream), time.perf_counter()))
    inbox.put(None)


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 2**16):
            tail[:] = (tail + chunk)[-_OUTPUT_BYTES:]
