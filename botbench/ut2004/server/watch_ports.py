"""The control and observer connections."""

import asyncio

from botbench.core.rules import DECISION_SECONDS
from botbench.ut2004.codec import Message, encode
from botbench.ut2004.server import reports, status
from botbench.ut2004.server.clock import FASTEST, SLOWEST
from botbench.ut2004.server.connection import Connection
from botbench.ut2004.server.game import Game, Seat, as_ticks
from botbench.ut2004.vocabulary import read_feet

ALIVE_SECONDS = 1.0


class ControlConnection(Connection):
    role = "control"
    _reporting = False

    async def run(self) -> None:
        heartbeat = asyncio.create_task(self._beat())
        try:
            await super().run()
        finally:
            heartbeat.cancel()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(ALIVE_SECONDS)
            if self.hears_news:
                self.send(encode("ALIVE", Time=self.game.time))
                self.flush()

    def after_tick(self) -> None:
        game = self.game
        if self._reporting and game.tick % as_ticks(DECISION_SECONDS) == 0:
            flags = (status.flag(game, flag.team, flag.state) for flag in game.world.flags)
            lines = [status.scores(game), *flags, status.players(game, located=True)]
            self.send(reports.batch(game, "".join(lines)))

    def on_ready(self, message: Message) -> None:
        """News begins here, because any line before the handshake is fatal to Pogamut."""
        super().on_ready(message)
        self.hears_news = True

    def on_getmaps(self, message: Message) -> None:
        self.send(status.block("MAP", encode("IMAP", Name=self.game.atlas.name)))

    def on_startplrs(self, message: Message) -> None:
        self.hears_news = True
        self._reporting = message.name == "STARTPLRS"

    on_endplrs = on_startplrs

    def on_pause(self, message: Message) -> None:
        paused = message.truth("PauseAll") or message.truth("PauseBots")
        if paused != self.game.paused:
            self.game.paused = paused
            self.game.announce(encode("PAUSED" if paused else "RESUMED"))
            for connection in self.game.connections:
                connection.flush()

    def on_setgamespeed(self, message: Message) -> None:
        self.game.speed = min(max(message.number("Speed", self.game.speed), SLOWEST), FASTEST)

    def on_kick(self, message: Message) -> None:
        if seat := self.game.find(message.text("Id")):
            seat.owner.send(encode("FIN"))
            seat.owner.close()
            seat.owner.depart()

    def on_respawn(self, message: Message) -> None:
        if seat := self.game.find(message.text("Id")):
            seat.player.spawn(read_feet(message, "StartLocation"))
            self.game.tell_events(seat)

    on_kill = on_respawn


class ObserverConnection(Connection):
    """Sees through one bot's eyes."""

    role = "observer"

    def __init__(
        self, game: Game, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        super().__init__(game, reader, writer)
        self._seat: Seat | None = None
        self._period = as_ticks(1.0)
        self._last_batch = 0
        self._parts = dict.fromkeys(("GAME", "SELF", "SEE", "SPECIAL"), True)

    def depart(self) -> None:
        if self._seat:
            self._seat.listeners.remove(self)
            self._seat = None

    def after_tick(self) -> None:
        if self._seat and self._seat.player not in self.game.seats:
            self.send("LOST CHILD\r\n")
            self.depart()
        elif self._seat and self.game.tick >= self._last_batch + self._period:
            self._last_batch = self.game.tick
            lines = (self._part(name) for name, wanted in self._parts.items() if wanted)
            self.send(reports.batch(self.game, "".join(lines)))

    def _part(self, name: str) -> str:
        game, seat = self.game, self._seat
        if name == "GAME":
            return status.info(game) + status.scores(game)
        if not seat or not seat.player.alive or seat.player not in game.seats:
            return ""
        if name == "SELF":
            return reports.myself(game, seat)
        return "".join((reports.sights if name == "SEE" else reports.flags)(game, seat))

    def on_ready(self, message: Message) -> None:
        players = status.block("PLR", status.players(self.game, located=True))
        self.send(status.block("HS", status.info(self.game) + players))

    def on_init(self, message: Message) -> None:
        if not (seat := self.game.find(message.text("Id"), message.text("Name"))):
            self.send("UNKNOWN PLAYER\r\n")
            return
        self.depart()
        self._seat = seat
        seat.listeners.append(self)
        self.send(self._part("SELF"))

    def on_conf(self, message: Message) -> None:
        if seconds := message.number("UpdateTime") or message.number("Update"):
            self._period = as_ticks(seconds)
        for name, wanted in self._parts.items():
            self._parts[name] = message.truth("All", message.truth(name, wanted))

    def on_disc(self, message: Message) -> None:
        self.depart()

    def on_all(self, message: Message) -> None:
        names = ("SELF", "SEE", "SPECIAL") if message.name == "ALL" else (message.name,)
        self.send("".join(map(self._part, names)))

    on_game = on_self = on_see = on_special = on_all
