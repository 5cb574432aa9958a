"""The rules of capture the flag."""

from math import inf
from typing import TYPE_CHECKING

from botbench.sim.arena import FLAG_HEIGHT, upright
from botbench.sim.protocol import Event, Point, SeenFlag
from botbench.sim.records import BOX, Table

if TYPE_CHECKING:
    from botbench.sim.player import Player

DROPPED_SECONDS = 25.0


class Flag:
    """One team's flag. It keeps its `row` of the arena up to date, so that bodies can touch it."""

    def __init__(self, team: int, home: Point, things: Table, row: int) -> None:
        self.team, self.home = team, home
        self._things, self._row = things, row
        self.holder: Player | None = None
        self._put(home, back_at=inf)

    @property
    def state(self) -> SeenFlag:
        if self.holder:
            return SeenFlag("held", self.holder.position)
        return SeenFlag("home" if self.back_at == inf else "dropped", self._position)

    def send_home(self) -> None:
        if self.holder or self.back_at < inf:
            self._put(self.home, back_at=inf)

    def drop(self, holder: "Player", now: float) -> None:
        """A flag that would fall, or lie in a liquid, goes home at once."""
        if holder.on_ground and holder.volume is None:
            self._put(holder.position, back_at=now + DROPPED_SECONDS)
        else:
            self.send_home()

    def touch(self, player: "Player", now: float) -> None:
        if self.holder:
            return
        if player.team != self.team:
            self.holder, self.back_at, player.flag = player, inf, self
            player.events.append(Event("took_flag", now))
        elif self.back_at < inf:
            self.send_home()
        elif player.flag:
            player.flag.send_home()
            player.captures += 1
            player.world.team_scores[self.team] += 1
            player.events.append(Event("captured", now))

    def _put(self, position: Point, back_at: float) -> None:
        if self.holder:
            self.holder.flag = None
        self.holder, self._position, self.back_at = None, position, back_at
        self._things[BOX][self._row] = upright(position, FLAG_HEIGHT)
