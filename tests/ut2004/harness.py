"""A server in a thread on free loopback ports, and a client that speaks raw lines."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import Queue
from threading import Event
from types import SimpleNamespace

from botbench.ut2004.protocol import decode
from botbench.ut2004.server import serve

LONG = 300


@contextmanager
def serving(level, **options):
    """By default the game waits for its paced clients, so the machine's load changes nothing."""
    addresses, stop = Queue(), Event()
    options = {"speed": 1000, "patience": LONG} | options
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(serve, level, 0, on_listening=addresses.put, stop=stop, **options)
        job.add_done_callback(lambda _: addresses.put(None))
        try:
            address = addresses.get(timeout=LONG) or job.result()
            server = SimpleNamespace(**address._asdict(), job=job)
            yield server
        finally:
            stop.set()
        server.scores = job.result()


class Raw:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), LONG)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._file = self.socket.makefile("rb")
        self.lines = []
        self.time = None
        self.greeting = self.receive()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._file.close()
        self.socket.close()

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\r\n" for line in lines).encode())

    def receive(self):
        line = self._file.readline().decode()
        assert line.endswith("\r\n"), "the server hung up"
        self.lines.append(line)
        message = decode(line)
        if message and message.name == "END":
            self.time = message.number("Time")
        return message

    def until(self, last):
        messages = []
        while not messages or messages[-1].name != last:
            messages += filter(None, [self.receive()])
        return messages

    def ask(self, *lines):
        """Whatever the server says in answer to these lines."""
        self.send(*lines, "PING")
        return self.until("PONG")[:-1]

    def join(self, attributes=""):
        self.send(f"INIT {{Paced True}} {attributes}")
        return self.until("END")

    def step(self, *lines, batches=1):
        self.send(*lines)
        messages = []
        for _ in range(batches):
            self.send(f"PING {{Done {self.time}}}")
            messages += self.until("END")
        return messages


def named(messages, name):
    return [message for message in messages if message.name == name]
