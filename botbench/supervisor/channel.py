"""Messages between a worker and its owner, and the worker's first steps."""

import faulthandler
import os
import pickle
import sys
import threading
from typing import IO, Any

from botbench.supervisor.processes import adopt_orphans

_HEADER_BYTES = 8


def write_frame(stream: IO[bytes], payload: bytes) -> None:
    stream.write(len(payload).to_bytes(_HEADER_BYTES, "little"))
    stream.write(payload)
    stream.flush()


def read_frame(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(stream.read(_HEADER_BYTES), "little")
    payload = stream.read(size)
    if not size or len(payload) < size:
        raise EOFError
    return payload


class Channel:
    """The worker's end. It takes over standard input and output, so printing cannot harm it."""

    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()  # A worker may send from several threads.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: Any) -> None:
        payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._sending:
            write_frame(self._outgoing, payload)

    def receive(self) -> Any:
        return pickle.loads(read_frame(self._incoming))


def _work() -> None:
    channel = Channel()
    faulthandler.enable()
    adopt_orphans()
    sys.path[:] = channel.receive()
    function, arguments = channel.receive()
    function(channel, *arguments)


if __name__ == "__main__":
    _work()
