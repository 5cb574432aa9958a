"""The control and observer connections."""

import asyncio
from collections.abc import Mapping

from botbench.core.rules import DECISION_SECONDS
from botbench.ut2004.protocol import Message, block, encode, read_feet
from botbench.ut2004.server import messages
from botbench.ut2004.server.connection import Connection
from botbench.ut2004.server.game import FASTEST, SLOWEST, as_ticks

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
            if self.gets_announcements:
                self.send(encode("ALIVE", Time=self.game.time))
                self.flush()

    def after_tick(self) -> None:
        game = self.game
        if self._reporting and game.tick % as_ticks(DECISION_SECONDS) == 0:
            flags = (messages.flag(game, flag.team, flag.state) for flag in game.world.flags)
            lines = [messages.scores(game), *flags, messages.players(game, located=True)]
            self.send(messages.batch(game, "".join(lines)))

    def on_ready(self, message: Message) -> None:
        """Announcements begin here, because any line before the handshake is fatal to Pogamut."""
        super().on_ready(message)
        self.gets_announcements = True

    def on_getmaps(self, message: Message) -> None:
        self.send(block("MAP", [encode("IMAP", Name=self.game.served.name)]))

    def on_startplrs(self, message: Message) -> None:
        self.gets_announcements = True
        self._reporting = message.name == "STARTPLRS"

    on_endplrs = on_startplrs

    def on_pause(self, message: Message) -> None:
        paused = message.truth("PauseAll") or message.truth("PauseBots")
        if paused != self.game.paused:
            self.game.paused = paused
            self.server.announce(encode("PAUSED" if paused else "RESUMED"))
            for connection in self.server.connections:
                connection.flush()

    def on_setgamespeed(self, message: Message) -> None:
        self.game.speed = min(max(message.number("Speed", self.game.speed), SLOWEST), FASTEST)

    def on_kick(self, message: Message) -> None:
        bot = self.game.find(message.text("Id"))
        for connection in self.server.connections:
            if bot and connection.bot is bot and connection.role == "bot":
                connection.send(encode("FIN"))
                connection.close()
                connection.depart()

    def on_respawn(self, message: Message) -> None:
        if bot := self.game.find(message.text("Id")):
            bot.player.spawn(read_feet(message, "StartLocation"))
            self.server.tell_events(bot)

    on_kill = on_respawn


class ObserverConnection(Connection):
    """Sees through one bot's eyes."""

    role = "observer"
    _period, _last_batch = as_ticks(1.0), 0
    _parts: Mapping[str, bool] = dict.fromkeys(("GAME", "SELF", "SEE", "SPECIAL"), True)

    def after_tick(self) -> None:
        if self.bot and self.bot.player not in self.game.bots:
            self.send("LOST CHILD\r\n")
            self.bot = None
        elif self.bot and self.game.tick >= self._last_batch + self._period:
            self._last_batch = self.game.tick
            lines = (self._part(name) for name, wanted in self._parts.items() if wanted)
            self.send(messages.batch(self.game, "".join(lines)))

    def _part(self, name: str) -> str:
        game, bot = self.game, self.bot
        if name == "GAME":
            return messages.info(game) + messages.scores(game)
        if not bot or not bot.player.alive or bot.player not in game.bots:
            return ""
        if name == "SELF":
            return messages.myself(game, bot)
        return "".join((messages.sights if name == "SEE" else messages.flags)(game, bot))

    def on_ready(self, message: Message) -> None:
        players = block("PLR", [messages.players(self.game, located=True)])
        self.send(block("HS", [messages.info(self.game), players]))

    def on_init(self, message: Message) -> None:
        if not (bot := self.game.find(message.text("Id"), message.text("Name"))):
            self.send("UNKNOWN PLAYER\r\n")
            return
        self.bot = bot
        self.send(self._part("SELF"))

    def on_conf(self, message: Message) -> None:
        if seconds := message.number("UpdateTime") or message.number("Update"):
            self._period = as_ticks(seconds)
        self._parts = {
            name: message.truth("All", message.truth(name, wanted))
            for name, wanted in self._parts.items()
        }

    def on_disc(self, message: Message) -> None:
        self.bot = None

    def on_all(self, message: Message) -> None:
        names = ("SELF", "SEE", "SPECIAL") if message.name == "ALL" else (message.name,)
        self.send("".join(map(self._part, names)))

    on_game = on_self = on_see = on_special = on_all
