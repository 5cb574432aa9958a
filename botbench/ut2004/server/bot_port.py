"""One bot's connection.

Two attributes of INIT are ours, and a real server ignores them. `Paced` asks a fast clock to wait
after each batch for `PING {Done time}`. `Scout` asks for a private copy of the level, which
advances by one batch for each PING, so that measuring the level disturbs nobody.
"""

from math import atan2, cos, sin, tau

from botbench.core.rules import DECISION_SECONDS, STEP_HEIGHT
from botbench.sim.protocol import Move, Point
from botbench.sim.world import Player
from botbench.ut2004.actors import BODY_CENTRE, raised
from botbench.ut2004.protocol import Message, encode, plain_text, read_command, read_feet
from botbench.ut2004.server import messages
from botbench.ut2004.server.connection import Connection, Server
from botbench.ut2004.server.game import MAX_BOTS, TICK, Game, RemoteBot, as_ticks
from botbench.ut2004.server.messages import FULL_TURN
from botbench.ut2004.server.served_level import ServedLevel

MAX_NAME_LENGTH = 64
BATCHES_BETWEEN_SCORES = 5
_FIXED_SETTINGS = {
    "AutoTrace": False, "Invulnerable": False, "SpeedMultiplier": 1.0,
    "RotationRate": (3072, 60000, 2048), "LocUpdateMultiplier": 5, "ShowDebug": False,
    "ShowFocalPoint": False, "DrawTraceLines": False, "SynchronousOff": False,
    "AutoPickupOff": False,
}  # fmt: skip
MAX_PATH_POINTS = 16
FAR = 1e6


class BotConnection(Connection):
    role = "bot"
    _period = as_ticks(DECISION_SECONDS)
    _last_batch = _batches = 0
    _paced = _is_probe = _unanswered = _late = False

    def is_refused(self) -> bool:
        return len(self.game.bots) >= MAX_BOTS

    def is_thinking(self) -> bool:
        return self._paced and self._unanswered and not (self._late or self._is_probe)

    def lose_patience(self) -> None:
        self._late = self._unanswered

    def depart(self) -> None:
        if self.bot:
            self.game.leave(self.bot)
            self.gets_announcements = False
            self.server.announce(encode("LEFT", Id=self.bot.id, Name=self.bot.player.name))
            self.bot = None

    def after_tick(self) -> None:
        bot = self.bot
        if not bot or not bot.player.alive:
            return
        if self.game.tick >= self._last_batch + self._period:
            self._send_batch(bot)
        if not self._paced:
            self.send(messages.location_update(bot.player))

    def _send_batch(self, bot: RemoteBot) -> None:
        game = self.game
        scores = "" if self._batches % BATCHES_BETWEEN_SCORES else messages.scores(game)
        seen = [*messages.sights(game, bot), *messages.flags(game, bot)]
        self.send(messages.batch(game, "".join([scores, messages.myself(game, bot), *seen])))
        self._last_batch, self._unanswered = game.tick, True
        self._batches += 1

    def on_ready(self, message: Message) -> None:
        if not self.bot:
            super().on_ready(message)

    def on_init(self, message: Message) -> None:
        if self.bot:
            return
        self._is_probe = message.truth("Scout")
        self._paced = self._is_probe or message.truth("Paced")
        if self._is_probe:
            self.game = Game(self.game.served)
            self.server = Server(self.game)
            self.server.connections.append(self)
        if self.is_refused():
            self.send(encode("FIN"))
            self.close()
            return
        name = plain_text(message.text("Name")).strip()[:MAX_NAME_LENGTH] or "bot"
        team = {0.0: 0, 1.0: 1}.get(message.number("Team", -1))
        auto_respawn = not message.truth("ManualSpawn")
        self.bot = bot = self.game.join(name, team, auto_respawn, read_feet(message, "Location"))
        self.server.announce(encode("JOIN", Id=bot.id, Name=bot.player.name))
        self.gets_announcements = not self._is_probe
        self._send_settings(bot)
        self.send(encode("INITED", BotId=bot.id, **messages.BODY))
        self.server.tell_events(bot)
        if auto_respawn:
            self._send_batch(bot)

    def on_conf(self, message: Message) -> None:
        """Pogamut sends one before INIT, and fails if that one is answered."""
        if bot := self.bot:
            if (seconds := message.optional_number("VisionTime")) is not None:
                self._period = as_ticks(min(seconds, 2.0))
            bot.player.auto_respawn = not message.truth("ManualSpawn", not bot.player.auto_respawn)
            self._send_settings(bot)

    def _send_settings(self, bot: RemoteBot) -> None:
        own = {"ManualSpawn": not bot.player.auto_respawn, "VisionTime": self._period * TICK}
        names = {"Id": f"{bot.id}_CONFCH", "BotId": bot.id, "Name": bot.player.name}
        self.send(encode("CONFCH", **names, **own, **_FIXED_SETTINGS))

    def on_ping(self, message: Message) -> None:
        super().on_ping(message)
        if (done := message.optional_number("Done")) is not None:
            self._late = False
            self._unanswered &= done < (self._last_batch - 0.5) * TICK
            self.server.answered.set()
        if self._is_probe:
            for _ in range(self._period):
                self.server.advance()

    def handle_other(self, message: Message) -> None:
        if self.bot and self.bot.player.alive:
            self.send(_steer(self.bot.player, self.game.served, message))

    on_disconnect = Connection.on_quit

    def on_respawn(self, message: Message) -> None:
        if self.bot:
            self.bot.player.spawn(read_feet(message, "StartLocation"))
            self.server.tell_events(self.bot)


def _steer(player: Player, served: ServedLevel, message: Message) -> str:
    """Returns the reply, which for most commands is empty."""
    if command := read_command(message):
        player.command(command)
        return ""
    centre = raised(player.position, BODY_CENTRE)
    target = served.locations.get(message.text("Target").lower()) or message.vector("Location")
    match message.name:
        case "CMOVE":
            x, y, z = centre
            ahead = x + FAR * cos(player.facing), y + FAR * sin(player.facing), z
            wall = served.rays.cast(centre, ahead)
            player.command(Move(player.world.inside(wall.location if wall else ahead)))
        case "TURNTO" if target:
            _turn(player, atan2(target[1] - centre[1], target[0] - centre[0]))
        case "TURNTO" if rotation := message.vector("Rotation"):
            _turn(player, rotation[1] / FULL_TURN * tau)
        case "ROTATE" if message.text("Axis").lower() != "vertical":
            _turn(player, player.facing + message.number("Amount") / FULL_TURN * tau)
        case "GETPATH" if target:
            return _path(served, player.position, target, message.text("Id"))
        case "CHECKREACH" if target:
            level = abs(target[2] - centre[2]) <= BODY_CENTRE + STEP_HEIGHT
            clear = level and not served.rays.cast(centre, target)
            return encode("RCH", Id=message.text("Id"), Reachable=clear, From=centre)
    return ""


def _turn(player: Player, angle: float) -> None:
    player.body[["face_x", "face_y"]] = cos(angle), sin(angle)


def _path(served: ServedLevel, start: Point, target: Point, question: str) -> str:
    path = served.path(start, raised(target, -BODY_CENTRE))[:MAX_PATH_POINTS]
    steps = "".join(encode("IPTH", RouteId=name, Location=location) for name, location in path)
    return encode("SPTH", MessageId=question) + steps + encode("EPTH")
