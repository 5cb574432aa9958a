"""What the three ports share: reading commands, sending lines and dropping bad clients."""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from time import perf_counter
from typing import Any, ClassVar

from botbench.ut2004.actors import BODY_CENTRE, raised
from botbench.ut2004.protocol import GREETINGS, Decoder, Message, encode
from botbench.ut2004.server import messages
from botbench.ut2004.server.game import Game, RemoteBot

MAX_CONNECTIONS = 200
MAX_BACKLOG_BYTES = 4 * 2**20
"""Unread output, beyond the level's description, at which a client is dropped."""
TURN_SECONDS = 0.001
REST_AFTER_FLOOD = 20
"""During a game, a client that keeps us busy is not read for this many times as long."""
LONGEST_REST = 0.05
READ_BYTES = 4096
CLOSING_SECONDS = 2.0


class Server:
    """A game with its connections, advanced one tick at a time."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.connections: list[Connection] = []
        self.answered = asyncio.Event()

    def advance(self) -> None:
        game = self.game
        game.tick += 1
        game.world.run_until(game.time)
        for connection in self.connections:
            if connection.role == "bot" and (bot := connection.bot):
                self.tell_events(bot)
                bot.log.note(bot.player.sample())
        for connection in self.connections:
            connection.after_tick()
        for connection in self.connections:
            connection.flush()

    def tell_events(self, bot: RemoteBot) -> None:
        if lines := "".join(messages.events(self.game, bot)):
            for connection in self.connections:
                if connection.bot is bot:
                    connection.send(lines)

    def make_room(self) -> bool:
        """A full server drops its oldest connection that has said neither READY nor INIT."""
        present = [each for each in self.connections if each.is_open]
        if len(present) < MAX_CONNECTIONS:
            return True
        for each in present:
            if not (each.is_ready or each.bot or each.gets_announcements):
                each.abort()
                return True
        return False

    def announce(self, line: str) -> None:
        for connection in self.connections:
            if connection.gets_announcements:
                connection.send(line)

    async def next_answer(self, timeout: float) -> None:
        """Wait until a paced client answers a batch."""
        self.answered.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self.answered.wait()

    async def end_game(self) -> None:
        """Clients hang up first, since closing on their unread input would lose our last lines."""
        for connection in self.connections:
            connection.send(encode("FIN"))
            connection.fall_silent()
        for _ in range(100):
            if self.connections:
                await asyncio.sleep(CLOSING_SECONDS / 100)
        for connection in self.connections:
            connection.abort()


class Connection:
    """A command called NAME goes to the method `on_name`, or else to `handle_other`."""

    role: ClassVar[str]
    bot: RemoteBot | None = None
    """The one that it plays or observes."""
    is_ready = gets_announcements = False

    def __init__(self, server: Server, reader: StreamReader, writer: StreamWriter) -> None:
        self.server = self._shared = server
        self.game = server.game
        self._reader, self._writer = reader, writer
        self._outbox: list[str] = []
        self._silent = False
        served = self.game.served
        self._backlog_limit = MAX_BACKLOG_BYTES + len(served.nav_lines) + len(served.item_lines)

    @classmethod
    async def accept(cls, *arguments: Any) -> None:
        """Takes the arguments of the constructor, of which the last is the writer."""
        # asyncio does this itself only for the sockets that it has opened.
        with suppress(OSError, asyncio.CancelledError):
            arguments[-1].get_extra_info("socket").setsockopt(
                socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
            )
            await cls(*arguments).run()

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()

    async def run(self) -> None:
        connections = self._shared.connections
        has_room = self._shared.make_room()
        connections.append(self)
        try:
            if not has_room or self.is_refused():
                self.send(encode(GREETINGS[self.role], ServerFull=True))
            else:
                self.send(encode(GREETINGS[self.role]))
                await self._read_commands()
        finally:
            connections.remove(self)
            self.depart()
            self.close()

    async def _read_commands(self) -> None:
        """Take short turns, so that a flood from one client delays no other."""
        decoder = Decoder()
        self.flush()
        while data := await self._reader.read(READ_BYTES):
            began = perf_counter()
            for message in decoder.feed(data):
                if not self.is_open:
                    return
                self.is_ready |= message.name == "READY"
                getattr(self, f"on_{message.name.lower()}", self.handle_other)(message)
                if perf_counter() > began + TURN_SECONDS:
                    await self._give_way(perf_counter() - began)
                    began = perf_counter()
            await self._give_way(perf_counter() - began if len(data) == READ_BYTES else 0.0)

    async def _give_way(self, flooded_for: float) -> None:
        self.flush()
        await self._writer.drain()
        others_play = any(
            c.role == "bot" and c.bot for c in self._shared.connections if c is not self
        )
        await asyncio.sleep(min(flooded_for * REST_AFTER_FLOOD, LONGEST_REST) if others_play else 0)

    def send(self, lines: str) -> None:
        self._outbox.append(lines)

    def flush(self) -> None:
        lines, self._outbox = self._outbox, []
        if not lines or self._silent or not self.is_open:
            return
        if self._writer.transport.get_write_buffer_size() > self._backlog_limit:
            self.abort()
        else:
            self._writer.write("".join(lines).encode())

    def fall_silent(self) -> None:
        """Send what is left and then nothing more."""
        self.flush()
        self._silent = True
        with suppress(OSError):
            self._writer.write_eof()

    def close(self) -> None:
        self.flush()
        self._writer.close()

    def abort(self) -> None:
        self._writer.transport.abort()

    def is_refused(self) -> bool:
        return False

    def is_thinking(self) -> bool:
        """Whether a fast clock should wait for this client."""
        return False

    def lose_patience(self) -> None:
        """The clock has stopped waiting."""

    def after_tick(self) -> None:
        """Send what is due."""

    def depart(self) -> None:
        """Let go of whatever this client holds in the game."""

    def handle_other(self, message: Message) -> None:
        """As in the game, an unknown command gets no reply."""

    def on_ready(self, message: Message) -> None:
        self.send(messages.handshake(self.game))

    def on_ping(self, message: Message) -> None:
        self.send(encode("PONG", Time=self.game.time))

    def on_quit(self, message: Message) -> None:
        self.close()

    def on_getnavs(self, message: Message) -> None:
        self.send(self.game.served.nav_lines)

    def on_getinvs(self, message: Message) -> None:
        self.send(self.game.served.item_lines)

    def on_getplrs(self, message: Message) -> None:
        self.send(messages.players(self.game, located=self.role != "bot"))

    def on_trace(self, message: Message) -> None:
        eye = raised(self.bot.player.position, BODY_CENTRE) if self.bot else None
        start, end = message.vector("From") or eye, message.vector("To")
        if not (start and end):
            return
        hit = self.game.served.rays.cast(start, end)
        question = {"Id": message.text("Id"), "From": start, "To": end, "Result": hit is not None}
        if message.name == "FTRACE":
            self.send(encode("FTR", **question))
        else:
            self.send(encode("TRC", **question, **messages.hit_attributes(self.game, hit)))

    on_ftrace = on_trace
