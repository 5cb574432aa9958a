"""The simulator as a GameBots2004 server.

Faster than real time, a client would have less time to think than in the game. So the clock waits
for the clients that ask it to. It pays for waiting from a store of `patience` seconds, which
refills at the pace of real time: no client can make the game slower than that for long.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from math import inf
from threading import Event
from time import perf_counter
from typing import NamedTuple

from botbench.core.errors import Failure, InputError
from botbench.core.level import Level
from botbench.core.limits import as_seed
from botbench.core.rules import DECISION_SECONDS
from botbench.formats.files import AnyPath
from botbench.formats.levels import load_level
from botbench.sim.world import World, warm_up
from botbench.ut2004.protocol import BOT_PORT, LOOPBACK, three_ports
from botbench.ut2004.scoreboard import BotSummary, check_recording
from botbench.ut2004.server.bot_port import BotConnection
from botbench.ut2004.server.connection import Server
from botbench.ut2004.server.game import FASTEST, SLOWEST, TICK, Game
from botbench.ut2004.server.served_level import ServedLevel
from botbench.ut2004.server.watch_ports import ControlConnection, ObserverConnection

IDLE_SECONDS = 0.01
MOST_CATCHING_UP = 0.1
"""After a hiccup, a longer burst of ticks would give the clients no chance to react."""


class Address(NamedTuple):
    host: str
    port: int
    control_port: int
    observer_port: int


def serve(
    level: Level | AnyPath,
    port: int = BOT_PORT,
    *,
    host: str = LOOPBACK,
    control_port: int | None = None,
    observer_port: int | None = None,
    speed: float = 1.0,
    patience: float = 20.0,
    seconds: float | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    interval: float = DECISION_SECONDS,
    on_listening: Callable[[Address], object] | None = None,
    stop: Event | None = None,
) -> list[BotSummary]:
    """Serve a level until `seconds` after the first bot joins, `stop` is set, or Ctrl-C."""
    ports = three_ports(port, control_port, observer_port)
    if not SLOWEST <= speed <= FASTEST:
        raise InputError(f"the speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
    if not patience >= 0:
        raise InputError(f"the patience must be 0 seconds or more, not {patience:g}")
    check_recording(seconds, out, interval)
    seed = as_seed(seed)
    level = level if isinstance(level, Level) else load_level(level)
    with ExitStack() as stack:
        # Clients that come while the simulator is still loading wait in these sockets' queues.
        sockets = [stack.enter_context(_listen(host, *entry)) for entry in ports.items()]
        warm_up()
        game = Game(ServedLevel(level), World(level, seed), interval)
        game.speed = speed
        with suppress(KeyboardInterrupt):
            if on_listening:
                on_listening(Address(host, *(each.getsockname()[1] for each in sockets)))
            asyncio.run(_host(Server(game), sockets, seconds or inf, patience, stop or Event()))
    return game.scoreboard.finish(out)


def _listen(host: str, role: str, port: int) -> socket.socket:
    # To a socket an empty host means every interface, which nobody should get by accident.
    if not host.strip():
        raise InputError("the host is empty; give an address, such as 127.0.0.1")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=256)
    except (OSError, TypeError) as error:
        raise Failure(f"cannot open the {role} port {host}:{port}: {error}") from None


async def _host(
    server: Server, sockets: list[socket.socket], seconds: float, patience: float, stop: Event
) -> None:
    kinds = BotConnection, ControlConnection, ObserverConnection
    listeners = [
        await asyncio.start_server(partial(kind.accept, server), sock=each, backlog=256)
        for kind, each in zip(kinds, sockets, strict=True)
    ]
    try:
        await _run_clock(server, seconds, patience, stop)
    finally:
        for listener in listeners:
            listener.close()
        await server.end_game()


async def _run_clock(server: Server, seconds: float, patience: float, stop: Event) -> None:
    """The game begins when the first bot joins."""
    game, due, store = server.game, perf_counter(), patience
    while game.time < seconds - TICK / 2 and not stop.is_set():
        if game.paused or not game.joined:
            await asyncio.sleep(IDLE_SECONDS)
            due = perf_counter()
            continue
        if game.speed > 1:
            waited = await _wait_for_answers(server, store, stop)
            store = min(max(store - waited, 0.0) + TICK, patience)
        due = max(due + TICK / game.speed, perf_counter() - MOST_CATCHING_UP)
        await asyncio.sleep(due - perf_counter())
        if not game.paused:
            server.advance()


async def _wait_for_answers(server: Server, limit: float, stop: Event) -> float:
    began = perf_counter()
    while any(connection.is_thinking() for connection in server.connections) and not stop.is_set():
        left = began + limit - perf_counter()
        if left <= 0:
            for connection in server.connections:
                connection.lose_patience()
            break
        await server.next_answer(min(left, 10 * IDLE_SECONDS))
    return perf_counter() - began
