"""What the three ports share: reading commands, sending lines and dropping bad clients."""

import asyncio
from contextlib import suppress
from time import perf_counter
from typing import ClassVar

from botbench.ut2004.codec import Decoder, Message, encode
from botbench.ut2004.server import status
from botbench.ut2004.server.game import Game
from botbench.ut2004.vocabulary import GREETINGS

MAX_CONNECTIONS = 200
MAX_BACKLOG_BYTES = 4 * 2**20
"""Unread output, beyond the level's description, at which a client is dropped."""
TURN_SECONDS = 0.001
REST_AFTER_FLOOD = 20
"""During a game, a client that keeps us busy is not read for this many times as long."""
LONGEST_REST = 0.05
READ_BYTES = 4096


class Connection:
    """A command called NAME goes to the method `on_name`, or else to `handle_other`."""

    role: ClassVar[str]

    def __init__(
        self, game: Game, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.game = self._shared = game
        self.hears_news = False
        self._reader, self._writer = reader, writer
        self._outbox: list[str] = []
        self._silent = False
        atlas = game.atlas
        self._backlog_limit = MAX_BACKLOG_BYTES + len(atlas.nav_lines) + len(atlas.item_lines)

    async def run(self) -> None:
        connections = self._shared.connections
        connections.append(self)
        try:
            if len(connections) > MAX_CONNECTIONS or self.is_refused():
                self.send(encode(GREETINGS[self.role], ServerFull=True))
            else:
                self.send(encode(GREETINGS[self.role]))
                await self._obey()
        except OSError:
            pass
        finally:
            connections.remove(self)
            self.depart()
            self.close()

    async def _obey(self) -> None:
        """Take short turns, so that a flood from one client delays no other."""
        decoder = Decoder()
        self.flush()
        while data := await self._reader.read(READ_BYTES):
            began = perf_counter()
            for message in decoder.feed(data):
                if self._writer.is_closing():
                    return
                getattr(self, f"on_{message.name.lower()}", self.handle_other)(message)
                if perf_counter() > began + TURN_SECONDS:
                    await self._give_way(perf_counter() - began)
                    began = perf_counter()
            await self._give_way(perf_counter() - began if len(data) == READ_BYTES else 0.0)

    async def _give_way(self, flooded_for: float) -> None:
        self.flush()
        await self._writer.drain()
        others_play = any(seat.owner is not self for seat in self._shared.seats.values())
        await asyncio.sleep(min(flooded_for * REST_AFTER_FLOOD, LONGEST_REST) if others_play else 0)

    def send(self, lines: str) -> None:
        self._outbox.append(lines)

    def flush(self) -> None:
        lines, self._outbox = self._outbox, []
        if not lines or self._silent or self._writer.is_closing():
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
        self.send(status.handshake(self.game))

    def on_ping(self, message: Message) -> None:
        self.send(encode("PONG", Time=self.game.time))

    def on_quit(self, message: Message) -> None:
        self.close()

    def on_getnavs(self, message: Message) -> None:
        self.send(self.game.atlas.nav_lines)

    def on_getinvs(self, message: Message) -> None:
        self.send(self.game.atlas.item_lines)

    def on_getplrs(self, message: Message) -> None:
        self.send(status.players(self.game, located=self.role != "bot"))

    def on_trace(self, message: Message) -> None:
        start, end = message.vector("From") or self.eye(), message.vector("To")
        if not (start and end):
            return
        hit = self.game.atlas.rays.cast(start, end)
        question = {"Id": message.text("Id"), "From": start, "To": end, "Result": hit is not None}
        if message.name == "FTRACE":
            self.send(encode("FTR", **question))
            return
        location, normal = hit or (status.STILL, status.STILL)
        solid = self.game.atlas.id("LevelInfo", 0) if hit else "None"
        self.send(encode("TRC", **question, HitId=solid, HitLocation=location, HitNormal=normal))

    on_ftrace = on_trace

    def eye(self) -> tuple[float, float, float] | None:
        """Where a trace begins unless told."""
        return None
