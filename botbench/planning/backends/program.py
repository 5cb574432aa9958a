"""A running planner program, and the end of what it prints."""

import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

_KEPT_BYTES = 16 * 2**20
_DRAIN_SECONDS = 0.2
"""How long to wait for the last output, as a detached child may hold the pipe open for ever."""


class Program:
    def __init__(self, arguments: list[str], folder: Path, stdin: Path | None, seed: int) -> None:
        with (stdin or Path(os.devnull)).open("rb") as source:
            self._process = subprocess.Popen(
                arguments,
                cwd=folder,
                # Without this, a planner in Python breaks ties differently in every run.
                env=os.environ | {"PYTHONHASHSEED": str(seed)},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
        self._printed = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def log(self) -> str:
        return bytes(self._printed).decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        """The exit code, or None if the program is still running after that time."""
        try:
            exit_code = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        self._reader.join(_DRAIN_SECONDS)
        return exit_code

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.poll() is not None:
            return
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        self._process.kill()
        self._process.wait()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while chunk := pipe.read(2**16):
                self._printed += chunk
                del self._printed[:-_KEPT_BYTES]
