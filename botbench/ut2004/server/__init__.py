"""The simulator as a GameBots2004 server."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from math import inf
from threading import Event
from typing import NamedTuple

from botbench.core.errors import Failure, InputError
from botbench.core.level import Level
from botbench.core.rules import DECISION_SECONDS
from botbench.core.seeds import as_seed
from botbench.formats.files import AnyPath, check_folder
from botbench.formats.levels import load_level
from botbench.sim.observer import check_interval
from botbench.sim.world import warm_up
from botbench.ut2004.codec import encode
from botbench.ut2004.scores import Score, check_seconds
from botbench.ut2004.server.atlas import Atlas
from botbench.ut2004.server.bot_port import BotConnection
from botbench.ut2004.server.clock import FASTEST, SLOWEST, run_clock
from botbench.ut2004.server.connection import Connection
from botbench.ut2004.server.game import Game
from botbench.ut2004.server.watch_ports import ControlConnection, ObserverConnection
from botbench.ut2004.vocabulary import BOT_PORT, LOOPBACK, three_ports

FAREWELL_SECONDS = 2.0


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
) -> list[Score]:
    """Serve a level until `seconds` after the first bot joins, `stop` is set, or Ctrl-C."""
    ports = three_ports(port, control_port, observer_port)
    if not SLOWEST <= speed <= FASTEST:
        raise InputError(f"the speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
    if not patience >= 0:
        raise InputError(f"the patience must be 0 seconds or more, not {patience:g}")
    check_seconds(seconds)
    check_interval(interval)
    check_folder(out)
    seed = as_seed(seed)
    level = level if isinstance(level, Level) else load_level(level)
    with ExitStack() as stack:
        # Clients that come while the simulator is still loading wait in these sockets' queues.
        sockets = [stack.enter_context(_listen(host, *entry)) for entry in ports.items()]
        warm_up()
        game = Game(Atlas(level), seed, speed, interval)
        with suppress(KeyboardInterrupt):
            if on_listening:
                on_listening(Address(host, *(each.getsockname()[1] for each in sockets)))
            asyncio.run(_host(game, sockets, seconds or inf, patience, stop or Event()))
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
    game: Game, sockets: list[socket.socket], seconds: float, patience: float, stop: Event
) -> None:
    kinds = BotConnection, ControlConnection, ObserverConnection
    servers = [
        await asyncio.start_server(partial(_attend, kind, game), sock=listener, backlog=256)
        for kind, listener in zip(kinds, sockets, strict=True)
    ]
    try:
        await run_clock(game, seconds, patience, stop)
    finally:
        for server in servers:
            server.close()
        await _say_farewell(game)


async def _attend(
    kind: type[Connection], game: Game, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    # asyncio does this itself only for the sockets that it has opened.
    with suppress(OSError):
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(asyncio.CancelledError):
        await kind(game, reader, writer).run()


async def _say_farewell(game: Game) -> None:
    """Clients hang up first, since closing on their unread input would destroy our last lines."""
    for connection in game.connections:
        connection.send(encode("FIN"))
        connection.fall_silent()
    for _ in range(100):
        if game.connections:
            await asyncio.sleep(FAREWELL_SECONDS / 100)
    for connection in game.connections:
        connection.abort()
