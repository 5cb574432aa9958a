"""One bot's connection.

Two attributes of INIT are ours, and a real server ignores them. `Paced` asks a fast clock to wait
after each batch for `PING {Done time}`. `Scout` asks for a private copy of the level, which
advances by one batch for each PING, so that measuring the level disturbs nobody.
"""

from collections.abc import Mapping
from math import atan2, cos, sin, tau

from botbench.core.rules import DECISION_SECONDS, STEP_HEIGHT
from botbench.sim.protocol import Move
from botbench.sim.world import World
from botbench.ut2004.actors import BODY_CENTRE, raised
from botbench.ut2004.protocol import (
    STILL,
    Message,
    encode,
    plain_text,
    read_command,
    read_feet,
)
from botbench.ut2004.server import messages
from botbench.ut2004.server.connection import Connection, Server
from botbench.ut2004.server.game import MAX_BOTS, TICK, Game, RemoteBot, as_ticks
from botbench.ut2004.server.messages import FULL_TURN, Ray

MAX_NAME_LENGTH = 64
BATCHES_BETWEEN_SCORES = 5
_FIXED_SETTINGS = {
    "Invulnerable": False, "SpeedMultiplier": 1.0,
    "RotationRate": (3072, 60000, 2048), "LocUpdateMultiplier": 5, "ShowDebug": False,
    "ShowFocalPoint": False, "DrawTraceLines": False, "SynchronousOff": False,
    "AutoPickupOff": False,
}  # fmt: skip
MAX_PATH_POINTS = 16
FAR = 1e6
MAX_RAYS = 64
_DEFAULT_RAYS = {
    "StraightAhead": Ray((1, 0, 0), 250),
    "45toLeft": Ray((1, -1, 0), 200),
    "45toRight": Ray((1, 1, 0), 200),
}


class BotConnection(Connection):
    role = "bot"
    _period = as_ticks(DECISION_SECONDS)
    _last_batch = _batches = 0
    is_paced = is_probe = _unanswered = _late = _traces = False
    _rays: Mapping[str, Ray] = {}

    def is_refused(self) -> bool:
        return len(self.game.bots) >= MAX_BOTS

    def is_thinking(self) -> bool:
        return self.is_paced and self._unanswered and not (self._late or self.is_probe)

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
        if not self.is_paced:
            self.send(messages.location_update(bot.player))

    def _send_batch(self, bot: RemoteBot) -> None:
        game = self.game
        scores = "" if self._batches % BATCHES_BETWEEN_SCORES else messages.scores(game)
        seen = [*messages.sights(game, bot), *messages.flags(game, bot)]
        if self._traces:
            seen += (messages.ray_result(game, bot, *ray) for ray in self._rays.items())
        self.send(messages.batch(game, "".join([scores, messages.myself(game, bot), *seen])))
        self._last_batch, self._unanswered = game.tick, True
        self._batches += 1

    def on_ready(self, message: Message) -> None:
        if not self.bot:
            super().on_ready(message)

    def on_init(self, message: Message) -> None:
        if self.bot:
            return
        self.is_probe = message.truth("Scout")
        self.is_paced = self.is_probe or message.truth("Paced")
        if self.is_probe:
            self.game = Game(self.game.served, World(self.game.served.level))
            self.server = Server(self.game)
            self.server.connections.append(self)
        if self.is_refused():
            self.send(encode("FIN"))
            self.close()
            return
        self._traces = message.truth("AutoTrace")
        if self._traces and not self._rays:
            self._rays = _DEFAULT_RAYS
        self.bot = bot = self.join(message)
        self.server.announce(encode("JOIN", Id=bot.id, Name=bot.player.name))
        self.gets_announcements = not self.is_probe
        self._send_settings(bot)
        self.send(encode("INITED", BotId=bot.id, **messages.BODY))
        if bot.player.auto_respawn:
            self.server.tell_events(bot)
            self._send_batch(bot)

    def join(self, init: Message) -> RemoteBot:
        name = plain_text(init.text("Name")).strip()[:MAX_NAME_LENGTH] or "bot"
        team = {0.0: 0, 1.0: 1}.get(init.number("Team", -1))
        auto_respawn = not init.truth("ManualSpawn")
        return self.game.join(name, team, auto_respawn, read_feet(init, "Location"))

    def on_conf(self, message: Message) -> None:
        """Pogamut sends one before INIT, and fails if that one is answered."""
        if bot := self.bot:
            if (seconds := message.optional_number("VisionTime")) is not None:
                self._period = as_ticks(min(seconds, 2.0))
            bot.player.auto_respawn = not message.truth("ManualSpawn", not bot.player.auto_respawn)
            self._traces = message.truth("AutoTrace", self._traces)
            self._send_settings(bot)

    def _send_settings(self, bot: RemoteBot) -> None:
        own = {"ManualSpawn": not bot.player.auto_respawn, "VisionTime": self._period * TICK}
        names = {"Id": f"{bot.id}_CONFCH", "BotId": bot.id, "Name": bot.player.name}
        self.send(encode("CONFCH", **names, **own, AutoTrace=self._traces, **_FIXED_SETTINGS))

    def on_ping(self, message: Message) -> None:
        super().on_ping(message)
        if (done := message.optional_number("Done")) is not None:
            self._late = False
            self._unanswered &= done < (self._last_batch - 0.5) * TICK
            self.server.answered.set()
        if self.is_probe:
            for _ in range(self._period):
                self.server.advance()

    def on_addray(self, message: Message) -> None:
        name = message.text("Id")[:MAX_NAME_LENGTH]
        if name == "Default":
            self._rays = _DEFAULT_RAYS
        elif name in self._rays or len(self._rays) < MAX_RAYS:
            flags = map(message.truth, ("FastTrace", "FloorCorrection", "TraceActors"))
            ray = Ray(message.vector("Direction") or STILL, message.number("Length"), *flags)
            self._rays = {**self._rays, name: ray}

    def on_removeray(self, message: Message) -> None:
        gone = message.text("Id")[:MAX_NAME_LENGTH]
        self._rays = {name: ray for name, ray in self._rays.items() if gone not in (name, "All")}

    on_disconnect = Connection.on_quit

    def on_respawn(self, message: Message) -> None:
        if self.bot:
            self.bot.player.spawn(read_feet(message, "StartLocation"))
            self.server.tell_events(self.bot)

    def handle_other(self, message: Message) -> None:
        """The commands with which a living bot moves, turns and asks the way."""
        if not ((bot := self.bot) and (player := bot.player).alive):
            return
        if command := read_command(message):
            bot.runs_ahead &= message.name == "JUMP"
            player.command(command)
            return
        served, centre = self.game.served, raised(player.position, BODY_CENTRE)
        target = served.locations.get(message.text("Target").lower()) or message.vector("Location")
        match message.name:
            case "CMOVE":
                bot.runs_ahead = True
                self._turn(bot, player.facing)
            case "TURNTO" if target:
                self._turn(bot, atan2(target[1] - centre[1], target[0] - centre[0]))
            case "TURNTO" if rotation := message.vector("Rotation"):
                self._turn(bot, rotation[1] / FULL_TURN * tau)
            case "ROTATE" if message.text("Axis").lower() != "vertical":
                self._turn(bot, player.facing + message.number("Amount") / FULL_TURN * tau)
            case "GETPATH" if target:
                path = served.path(player.position, raised(target, -BODY_CENTRE))[:MAX_PATH_POINTS]
                steps = "".join(encode("IPTH", RouteId=name, Location=at) for name, at in path)
                self.send(encode("SPTH", MessageId=message.text("Id")) + steps + encode("EPTH"))
            case "CHECKREACH" if target:
                level = abs(target[2] - centre[2]) <= BODY_CENTRE + STEP_HEIGHT
                clear = level and not served.rays.cast(centre, target)
                self.send(encode("RCH", Id=message.text("Id"), Reachable=clear, From=centre))

    def _turn(self, bot: RemoteBot, angle: float) -> None:
        """After CMOVE a bot runs whichever way it is turned."""
        player = bot.player
        player.turn(angle)
        if bot.runs_ahead:
            x, y, z = centre = raised(player.position, BODY_CENTRE)
            ahead = x + FAR * cos(angle), y + FAR * sin(angle), z
            wall = self.game.served.rays.cast(centre, ahead)
            player.command(Move(player.world.inside(wall.location if wall else ahead)))
