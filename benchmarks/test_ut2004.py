"""T3D export, and how punctual the GameBots server is."""

import json
import re
import selectors
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from random import Random
from time import perf_counter

import numpy as np
import pytest

from botbench import connect, save_level
from botbench.generators.catalog import make_level
from botbench.ut2004.t3d import export_t3d

SEED = 6104
CLIENTS = 16


@pytest.mark.parametrize(("side", "target"), [(50, 2), (160, None)])
def test_export(benchmark, figure, tmp_path, side, target):
    level = make_level("maze", {"LevelBreadth": side, "LevelWidth": side}, SEED)
    benchmark.pedantic(export_t3d, (level, tmp_path / "DM-Maze.t3d"), rounds=1)
    figure(f"T3D export of a {side} x {side} maze", benchmark.stats["max"], "s", at_most=target)


@contextmanager
def server_process(level, folder, *options):
    save_level(level, folder / "level.json")
    command = [sys.executable, "-m", "botbench", "serve", "level.json", "--port=0", "--json"]
    with subprocess.Popen([*command, *options], cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["port"]
        finally:
            process.kill()


def batch_lateness(port, level, hostile):
    """Seconds from when each batch was due, taking the most punctual one as on time."""
    random, offsets = Random(SEED), []
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())

        def join(lines):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(lines)
            client.setblocking(False)
            return client

        for _ in range(CLIENTS):
            selector.register(join(b"INIT\r\n"), selectors.EVENT_READ)
        floods = {}
        if hostile:
            join(b"READY\r\n" * 500 + b"INIT\r\n")  # It never reads.
            join(b"INIT\r\nMOVE {First").close()
            lines = random.randbytes(2**15), b"x" * 2**15, b"JUMP\r\n" * 2**10
            floods = {join(b"INIT\r\n"): line for line in lines}
        while True:
            for key, _ in selector.select():
                data, now = key.fileobj.recv(2**16), perf_counter()
                if not data or b"FIN\r\n" in data:
                    return np.array(offsets[CLIENTS:]) - min(offsets[CLIENTS:])
                for time in re.findall(rb"END \{Time ([\d.]+)\}", data):
                    offsets.append(now - float(time))
                    x, y, z = random.choice(level.nav.points)
                    key.fileobj.send(f"MOVE {{FirstLocation {x},{y},{z}}}\r\n".encode())
            for client, line in floods.items():
                with suppress(OSError):
                    client.send(line)


@pytest.mark.parametrize("hostile", [False, True])
def test_sixteen_clients(benchmark, figure, tmp_path, hostile):
    level = make_level("maze", seed=SEED)
    with server_process(level, tmp_path, "--seconds=10") as port:
        late = benchmark.pedantic(batch_lateness, (port, level, hostile), rounds=1)
    assert len(late) >= CLIENTS * 38
    name = f"{CLIENTS} clients" + (" beside 5 that stall or flood" if hostile else "")
    figure(f"{name}: median lateness of a batch", 1000 * np.median(late), "ms")
    figure(f"{name}: worst lateness (one tick is 50 ms)", 1000 * late.max(), "ms", at_most=50)


def test_fastest_game(benchmark, figure, tmp_path):
    level = make_level("maze", seed=SEED)
    with server_process(level, tmp_path, "--speed=1000") as port:
        connect("tour", port, seconds=1)
        score = benchmark.pedantic(connect, ("tour", port), {"seconds": 600}, rounds=1)
    speed = score.seconds / benchmark.stats["max"]
    figure("tour over a socket, survey included", speed, "x real")
