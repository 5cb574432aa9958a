"""The state of a served game: its world, its bots and their scores."""

from dataclasses import dataclass

from botbench.core.rules import DECISION_SECONDS
from botbench.sim.protocol import Point
from botbench.sim.world import Player, World
from botbench.ut2004.scoreboard import BotLog, Scoreboard
from botbench.ut2004.server.served_level import ServedLevel

TICK = 0.05
SLOWEST, FASTEST = 0.1, 1000.0
MAX_BOTS = 64


def as_ticks(seconds: float) -> int:
    return max(round(seconds / TICK), 1)


@dataclass(eq=False)
class RemoteBot:
    id: str
    player: Player
    log: BotLog
    runs_ahead: bool = False
    """It was told CMOVE in this life, and has had no other move since."""
    volume: int | None = None
    """The liquid that it was last told it is in."""
    sighting: tuple[int, str] = -1, ""
    """A tick, and the PLR line that all who see it then are sent."""


class Game:
    def __init__(
        self, served: ServedLevel, world: World, interval: float = DECISION_SECONDS
    ) -> None:
        self.served, self.world = served, world
        self.scoreboard = Scoreboard(served.level.kind, interval)
        self.bots: dict[Player, RemoteBot] = {}
        self.tick = self.joined = 0
        self.speed, self.paused = 1.0, False

    @property
    def time(self) -> float:
        return round(self.tick * TICK, 2)

    def join(self, name: str, team: int | None, auto_respawn: bool, at: Point | None) -> RemoteBot:
        """A bot that names no team joins the smaller one."""
        if team is None or not self.world.flags:
            teams = [player.team for player in self.bots]
            team = int(bool(self.world.flags) and teams.count(1) < teams.count(0))
        log = self.scoreboard.log(name)
        player = self.world.join(log.name, team, auto_respawn)
        if at or not auto_respawn:
            # Choosing where or when the first life begins is no event.
            player.die(self.time, "respawn")
            player.events = []
            if auto_respawn:
                player.spawn(at)
        return self.add(player, log)

    def add(self, player: Player, log: BotLog) -> RemoteBot:
        self.bots[player] = RemoteBot(self.served.id("RemoteBot", self.joined), player, log)
        self.joined += 1
        log.note(player.sample())
        return self.bots[player]

    def leave(self, bot: RemoteBot) -> None:
        del self.bots[bot.player]
        self.world.leave(bot.player)

    def find(self, bot_id: str, name: str = "") -> RemoteBot | None:
        for bot in self.bots.values():
            if bot.id.lower() == bot_id.lower() or bot.player.name.lower() == name.lower():
                return bot
        return None
