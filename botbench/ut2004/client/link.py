"""A client's end of a GameBots connection."""

import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from select import select
from typing import Self

from botbench.core.errors import Failure
from botbench.ut2004.protocol import GREETINGS, Decoder, Message, check_port, encode

CONNECT_SECONDS = 5.0
"""How long to keep trying a port, for a server that is being started at the same time."""
SILENCE_SECONDS = 60.0
READ_BYTES = 2**16
MAX_REPLY_LINES = 10_000_000


class GameOver(Failure):
    """The server has said FIN."""


class Link:
    def __init__(self, host: str, port: int, role: str) -> None:
        check_port(role, port)
        self.place = f"{host}:{port}"
        self._decoder = Decoder()
        self._inbox: deque[Message] = deque()
        self._socket = _connect(host, port)
        try:
            self._check_greeting(role)
        except BaseException:
            self._socket.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._socket.close()

    def send(self, lines: str) -> None:
        """A connection that has broken shows when reading, after the lines that came before."""
        with suppress(OSError):
            self._socket.sendall(lines.encode())

    def receive(self) -> Message:
        while not self._inbox:
            if not self._is_readable(SILENCE_SECONDS / 2):
                self.send(encode("PING"))  # A paused game is silent, but answers this.
                if not self._is_readable(SILENCE_SECONDS / 2):
                    raise Failure(f"{self.place} has said nothing for {SILENCE_SECONDS:g} s")
            if not self._read():
                raise Failure(f"{self.place} hung up")
        message = self._inbox.popleft()
        if message.name == "FIN":
            raise GameOver(f"{self.place} has ended the game")
        return message

    def until(self, last: str) -> Iterator[Message]:
        """The messages up to and including the next one of this name."""
        for _ in range(MAX_REPLY_LINES):
            yield (message := self.receive())
            if message.name == last:
                return
        raise Failure(f"{self.place} sent {MAX_REPLY_LINES:,} lines with no {last}")

    def has_waiting(self, name: str) -> bool:
        """Whether a message of this name has already arrived."""
        if self._is_readable(0):
            self._read()
        return any(message.name == name for message in self._inbox)

    def handshake(self) -> list[Message]:
        self.send(encode("READY"))
        messages = []
        for message in self.until("EHS"):
            if message.name == "PASSWORD":
                raise Failure(f"{self.place} wants a password, which botbench cannot give")
            messages.append(message)
        return messages

    def _check_greeting(self, role: str) -> None:
        greeting = self.receive()
        if greeting.name != GREETINGS[role]:
            other = {word: name for name, word in GREETINGS.items()}.get(greeting.name)
            what = f"is the {other} port" if other else "is no GameBots2004 server"
            raise Failure(f"{self.place} {what}; the {role} port was expected")
        if greeting.truth("ServerFull"):
            raise Failure(f"{self.place} is full")

    def _is_readable(self, timeout: float) -> bool:
        return bool(select([self._socket], [], [], timeout)[0])

    def _read(self) -> bool:
        try:
            data = self._socket.recv(READ_BYTES)
        except OSError:
            return False
        self._inbox.extend(self._decoder.feed(data))
        return bool(data)


def _connect(host: str, port: int) -> socket.socket:
    give_up = time.monotonic() + CONNECT_SECONDS
    while True:
        try:
            connection = socket.create_connection((host, port), SILENCE_SECONDS)
        except (OSError, UnicodeError) as error:
            if not isinstance(error, ConnectionRefusedError) or time.monotonic() > give_up:
                raise Failure(f"cannot reach a server at {host}:{port}: {error}") from None
            time.sleep(0.1)
        else:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return connection
