"""A world with connections attached, advanced one tick at a time."""

import asyncio
from collections.abc import Iterator
from typing import TYPE_CHECKING

from botbench.core.rules import DECISION_SECONDS
from botbench.sim.player import Player
from botbench.sim.protocol import Point
from botbench.sim.world import World
from botbench.ut2004.codec import encode
from botbench.ut2004.scores import Scoreboard, Track
from botbench.ut2004.server import reports, status
from botbench.ut2004.server.atlas import Atlas

if TYPE_CHECKING:
    from botbench.ut2004.server.connection import Connection

TICK = 0.05
MAX_BOTS = 64


def as_ticks(seconds: float) -> int:
    return max(round(seconds / TICK), 1)


class Seat:
    """A bot in the game. Its own connection, and any observer's, are among its `listeners`."""

    def __init__(self, bot_id: str, player: Player, track: Track, owner: "Connection") -> None:
        self.id, self.player, self.track, self.owner = bot_id, player, track, owner
        self.name = track.name
        self.listeners = [owner]
        self.volume: int | None = None
        self._sighting = -1, ""

    def sighting(self, tick: int) -> str:
        """How the others see it. All who do so in one tick get the same line."""
        if self._sighting[0] != tick:
            looks = {"Spectator": False, "Crouched": False, "Firing": 0}
            place = status.whereabouts(self.player)
            self._sighting = tick, encode("PLR", Id=self.id, **place, **looks)
        return self._sighting[1]


class Game:
    def __init__(
        self, atlas: Atlas, seed: int = 0, speed: float = 1.0, interval: float = DECISION_SECONDS
    ) -> None:
        self.atlas, self.speed = atlas, speed
        self.world = World(atlas.level, seed)
        self.scoreboard = Scoreboard(atlas.level.kind, interval)
        self.seats: dict[Player, Seat] = {}
        self.connections: list[Connection] = []
        self.tick = 0
        self.paused = False
        self.joined = 0
        self.answered = asyncio.Event()

    @property
    def time(self) -> float:
        return self.tick * TICK

    def join(
        self, owner: "Connection", name: str, team: int | None, auto_respawn: bool, at: Point | None
    ) -> Seat:
        """A bot that names no team joins the smaller one."""
        if team is None or not self.world.flags:
            teams = [player.team for player in self.seats]
            team = int(bool(self.world.flags) and teams.count(1) < teams.count(0))
        track = self.scoreboard.track(name)
        player = self.world.join(track.name, team, auto_respawn)
        if at or not auto_respawn:
            # Choosing where or when the first life begins costs no death.
            player.die(self.time, "respawn")
            player.deaths, player.events = 0, []
            if auto_respawn:
                player.spawn(at)
        seat = Seat(self.atlas.id("RemoteBot", self.joined), player, track, owner)
        self.announce(encode("JOIN", Id=seat.id, Name=seat.name), but=owner)
        self.seats[player] = seat
        self.joined += 1
        track.note(player.sample())
        return seat

    def leave(self, seat: Seat) -> None:
        del self.seats[seat.player]
        self.world.leave(seat.player)
        self.announce(encode("LEFT", Id=seat.id, Name=seat.name), but=seat.owner)

    def find(self, bot_id: str, name: str = "") -> Seat | None:
        wanted = bot_id.lower(), name.lower()
        seats = self.seats.values()
        return next(
            (s for s in seats if s.id.lower() == wanted[0] or s.name.lower() == wanted[1]), None
        )

    def announce(self, line: str, but: "Connection | None" = None) -> None:
        for connection in self.connections:
            if connection.hears_news and connection is not but:
                connection.send(line)

    def advance(self) -> None:
        self.tick += 1
        self.world.run_until(self.time)
        for seat in self.seats.values():
            self.tell_events(seat)
            seat.track.note(seat.player.sample())
        for connection in self.connections:
            connection.after_tick()
        for connection in self.connections:
            connection.flush()

    def tell_events(self, seat: Seat) -> None:
        if lines := "".join(self._news(seat)):
            for listener in seat.listeners:
                listener.send(lines)

    def _news(self, seat: Seat) -> Iterator[str]:
        events = seat.player.take_events()
        yield from (reports.event(self, seat, event) for event in events)
        volume = reports.volume_around(seat.player)
        if volume != seat.volume or any(event.kind == "spawned" for event in events):
            seat.volume = volume
            yield reports.volume_change(self, volume)
