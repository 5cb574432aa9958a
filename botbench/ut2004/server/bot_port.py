"""One bot's connection.

Two attributes of INIT are ours, and a real server ignores them. `Paced` asks a fast clock to wait
after each batch for `PING {Done time}`. `Scout` asks for a private copy of the level, which
advances by one batch for each PING, so that measuring the level disturbs nobody.
"""

import asyncio
from math import atan2, cos, sin, tau

from botbench.core.rules import DECISION_SECONDS
from botbench.sim.player import Player
from botbench.sim.protocol import Move, Point
from botbench.ut2004.codec import Message, encode, plain_text
from botbench.ut2004.heights import BODY_CENTRE, raised
from botbench.ut2004.server import reports, status
from botbench.ut2004.server.connection import Connection
from botbench.ut2004.server.game import MAX_BOTS, TICK, Game, Seat, as_ticks
from botbench.ut2004.vocabulary import read_command

MAX_NAME_LENGTH = 64
MAX_PATH_POINTS = 16
BATCHES_BETWEEN_SCORES = 5
FAR = 1e6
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
        return self._paced and self._unanswered and not self._late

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
            self, name, team, auto_respawn, feet(message, "Location")
        )
        self.hears_news = True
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

    def on_move(self, message: Message) -> None:
        if self._seat and self._seat.player.alive and (command := read_command(message)):
            self._seat.player.command(command)

    on_jump = on_stop = on_move
    on_disconnect = Connection.on_quit

    def on_respawn(self, message: Message) -> None:
        if self._seat:
            self._seat.player.spawn(feet(message, "StartLocation"))
            self.game.tell_events(self._seat)

    def on_cmove(self, message: Message) -> None:
        if self._seat:
            player = self._seat.player
            room, (x, y, z) = player.world.inside, player.position
            ahead = (x + FAR * cos(player.facing), y + FAR * sin(player.facing), z)
            hit = self.game.atlas.rays.cast(
                raised((x, y, z), BODY_CENTRE), raised(ahead, BODY_CENTRE)
            )
            player.command(Move(room(hit.location if hit else ahead)))

    def on_turnto(self, message: Message) -> None:
        if not self._seat:
            return
        player = self._seat.player
        if target := self._target(message):
            _turn(player, atan2(target[1] - player.position[1], target[0] - player.position[0]))
        elif rotation := message.vector("Rotation"):
            _turn(player, rotation[1] / status.FULL_TURN * tau)

    def on_rotate(self, message: Message) -> None:
        if self._seat and message.text("Axis").lower() != "vertical":
            player = self._seat.player
            _turn(player, player.facing + message.number("Amount") / status.FULL_TURN * tau)

    def on_getpath(self, message: Message) -> None:
        if self._seat and (target := self._target(message)):
            path = self.game.atlas.path(self._seat.player.position, raised(target, -BODY_CENTRE))
            steps = (
                encode("IPTH", RouteId=name, Location=at) for name, at in path[:MAX_PATH_POINTS]
            )
            self.send(
                encode("SPTH", MessageId=message.text("Id")) + "".join(steps) + encode("EPTH")
            )

    def _target(self, message: Message) -> Point | None:
        return self.game.atlas.location_of(message.text("Target")) or message.vector("Location")


def _turn(player: Player, angle: float) -> None:
    player.body[["face_x", "face_y"]] = cos(angle), sin(angle)


def feet(message: Message, key: str) -> Point | None:
    centre = message.vector(key)
    return centre and raised(centre, -BODY_CENTRE)
