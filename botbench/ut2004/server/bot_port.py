"""One bot's connection.

Two attributes of INIT are ours, and a real server ignores them. `Paced` asks a fast clock to wait
after each batch for `PING {Done time}`. `Scout` asks for a private copy of the level, which
advances by one batch for each PING, so that measuring the level disturbs nobody.
"""

import asyncio

from botbench.core.rules import DECISION_SECONDS
from botbench.sim.protocol import Point
from botbench.ut2004.codec import Message, encode, plain_text
from botbench.ut2004.heights import BODY_CENTRE, raised
from botbench.ut2004.server import reports, status
from botbench.ut2004.server.connection import Connection
from botbench.ut2004.server.game import MAX_BOTS, TICK, Game, Seat, as_ticks
from botbench.ut2004.server.steering import obey
from botbench.ut2004.vocabulary import read_feet

MAX_NAME_LENGTH = 64
BATCHES_BETWEEN_SCORES = 5
_FIXED_SETTINGS = {
    "AutoTrace": False, "Invulnerable": False, "SpeedMultiplier": 1.0,
    "RotationRate": (3072, 60000, 2048), "LocUpdateMultiplier": 5, "ShowDebug": False,
    "ShowFocalPoint": False, "DrawTraceLines": False, "SynchronousOff": False,
    "AutoPickupOff": False,
}  # fmt: skip


class BotConnection(Connection):
    role = "bot"

    def __init__(
        self, game: Game, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        super().__init__(game, reader, writer)
        self._seat: Seat | None = None
        self._period = as_ticks(DECISION_SECONDS)
        self._last_batch = self._batches = 0
        self._paced = self._scout = self._unanswered = self._late = False

    def is_refused(self) -> bool:
        return len(self.game.seats) >= MAX_BOTS

    def is_thinking(self) -> bool:
        return self._paced and self._unanswered and not (self._late or self._scout)

    def lose_patience(self) -> None:
        self._late = self._unanswered

    def depart(self) -> None:
        if self._seat:
            self.game.leave(self._seat)
            self._seat = None

    def eye(self) -> Point | None:
        return raised(self._seat.player.position, BODY_CENTRE) if self._seat else None

    def after_tick(self) -> None:
        seat = self._seat
        if not seat or not seat.player.alive:
            return
        if self.game.tick >= self._last_batch + self._period:
            self._send_batch(seat)
        if not self._paced:
            self.send(reports.location_update(seat.player))

    def _send_batch(self, seat: Seat) -> None:
        game = self.game
        scores = "" if self._batches % BATCHES_BETWEEN_SCORES else status.scores(game)
        seen = [*reports.sights(game, seat), *reports.flags(game, seat)]
        self.send(reports.batch(game, "".join([scores, reports.myself(game, seat), *seen])))
        self._last_batch, self._unanswered = game.tick, True
        self._batches += 1

    def on_ready(self, message: Message) -> None:
        if not self._seat:
            super().on_ready(message)

    def on_init(self, message: Message) -> None:
        if self._seat:
            return
        self._scout = message.truth("Scout")
        self._paced = self._scout or message.truth("Paced")
        if self._scout:
            self.game = Game(self.game.atlas)
            self.game.connections.append(self)
        if self.is_refused():
            self.send(encode("FIN"))
            self.close()
            return
        name = plain_text(message.text("Name")).strip()[:MAX_NAME_LENGTH] or "bot"
        team = {0.0: 0, 1.0: 1}.get(message.number("Team", -1))
        auto_respawn = not message.truth("ManualSpawn")
        self._seat = seat = self.game.join(
            self, name, team, auto_respawn, read_feet(message, "Location")
        )
        self.hears_news = not self._scout
        self._send_settings(seat)
        self.send(encode("INITED", BotId=seat.id, **reports.BODY))
        self.game.tell_events(seat)
        if auto_respawn:
            self._send_batch(seat)

    def on_conf(self, message: Message) -> None:
        """Pogamut sends one before INIT, and fails if that one is answered."""
        if seat := self._seat:
            if (seconds := message.optional_number("VisionTime")) is not None:
                self._period = as_ticks(min(seconds, 2.0))
            seat.player.auto_respawn = not message.truth(
                "ManualSpawn", not seat.player.auto_respawn
            )
            self._send_settings(seat)

    def _send_settings(self, seat: Seat) -> None:
        own = {"ManualSpawn": not seat.player.auto_respawn, "VisionTime": self._period * TICK}
        names = {"Id": f"{seat.id}_CONFCH", "BotId": seat.id, "Name": seat.name}
        self.send(encode("CONFCH", **names, **own, **_FIXED_SETTINGS))

    def on_ping(self, message: Message) -> None:
        super().on_ping(message)
        if (done := message.optional_number("Done")) is not None:
            self._late = False
            self._unanswered &= done < (self._last_batch - 0.5) * TICK
            self.game.answered.set()
        if self._scout:
            for _ in range(self._period):
                self.game.advance()

    def handle_other(self, message: Message) -> None:
        if self._seat and self._seat.player.alive:
            self.send(obey(self._seat.player, self.game.atlas, message))

    on_disconnect = Connection.on_quit

    def on_respawn(self, message: Message) -> None:
        if self._seat:
            self._seat.player.spawn(read_feet(message, "StartLocation"))
            self.game.tell_events(self._seat)
