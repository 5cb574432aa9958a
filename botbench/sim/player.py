"""One bot's body in the world: it takes commands and gives observations."""

from math import atan2, inf
from typing import TYPE_CHECKING, Any

import numpy as np

from botbench.core import rules
from botbench.sim import records
from botbench.sim.arena import contact_count
from botbench.sim.observer import Sample
from botbench.sim.protocol import Command, Event, EventKind, Jump, Move, Observation, Point, Stop
from botbench.sim.sight import LazyView

if TYPE_CHECKING:
    from botbench.sim.flags import Flag
    from botbench.sim.world import World

_MOVEMENTS: dict[int, EventKind] = {
    records.FELL: "fell",
    records.LANDED: "landed",
    records.BUMPED: "bumped",
}
_NEWBORN = np.zeros(1, records.BODY)
_NEWBORN[["health", "alive", "grounded"]] = rules.FULL_HEALTH, True, True
_NEWBORN[["face_x", "second_at", "volume"]] = 1.0, inf, -1
_NEWBORN_BYTES = _NEWBORN.view(np.uint8)  # Copying column by column is many times slower.


class Player:
    def __init__(self, world: "World", name: str, team: int, auto_respawn: bool) -> None:
        self.world, self.name, self.team, self.auto_respawn = world, name, team, auto_respawn
        self.body = np.zeros(1, records.BODY)
        self.contacts = np.zeros(contact_count(world.level), records.CONTACT)
        self.flag: Flag | None = None
        self._make_views()
        self.reset()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copying or pickling turns views into separate arrays."""
        self.__dict__.update(state)
        self._make_views()

    def _make_views(self) -> None:
        """Of several columns each, because one read or write costs less than many."""
        body = self.body
        self._state: Any = body[["x", "y", "z", "vx", "vy", "vz", "health", "grounded"]]
        self._record = body[["health", "distance", "islands", "x", "y", "z"]]
        self._move = body[["first_x", "first_y", "then_x", "then_y", "legs"]]
        self._jump = body[["jump_speed", "second_speed", "second_at", "leaps"]]
        self._birth = body[["x", "y", "z", "born"]]
        self._life = body[["health", "alive"]]
        self._bytes = body.view(np.uint8)
        self._lasting = body[["distance", "islands", "moment"]]

    def reset(self) -> None:
        """Forget everything and begin again."""
        self.deaths = self.captures = 0
        self.first_death = inf
        self.events: list[Event] = []
        self.alive = False
        self._lasting[0] = 0, 0, 0
        self.contacts.view(np.int64).fill(0)
        self.spawn()

    def spawn(self, position: Point | None = None, time: float | None = None) -> None:
        """Begin a life at a start, or at `position`. A living player dies first."""
        time = self.world.time if time is None else time
        if self.alive:
            self.die(time, "respawn")
        x, y, z = self.world.inside(position) if position else self.world.pick_start(self.team)
        distance, islands, moment = self._lasting.item()
        self._bytes[:] = _NEWBORN_BYTES
        self._birth[0] = x, y, z, time
        self._lasting[0] = distance, islands, moment + 2  # The gap ends every contact.
        self.alive = True
        self.events.append(Event("spawned", time))

    def die(self, time: float, cause: str) -> None:
        self.alive = False
        self._life[0] = 0, False
        self.deaths += 1
        self.first_death = min(self.first_death, time)
        self.events.append(Event("died", time, cause=cause))
        if self.flag:
            self.flag.drop(self, time)

    def command(self, command: Command) -> None:
        if isinstance(command, Move):
            first, then = command.first, command.then or command.first
            self._move[0] = first[0], first[1], then[0], then[1], 2
        elif isinstance(command, Jump):
            if self.on_ground:
                self._order_jump(command)
        elif isinstance(command, Stop):
            self._move[0] = 0, 0, 0, 0, 0
        else:
            self.spawn()

    def stride(self, dx: float, dy: float, jump: Jump | None = None) -> None:
        """Move by this much, or else jump that way and stand where it lands."""
        x, y, _, _, _, _, _, grounded = self._state.item()
        self._move[0] = x + dx, y + dy, 0, 0, 1 if grounded or not jump else 0
        if jump and grounded:
            self._order_jump(jump, leaps=True)

    def _order_jump(self, jump: Jump, leaps: bool = False) -> None:
        force = inf if jump.force is None else jump.force
        second = min(force - rules.JUMP_SPEED, rules.SECOND_JUMP_SPEED) if jump.double else 0
        second_at = self.world.time + jump.delay if second > 0 else inf
        self._jump[0] = min(force, rules.JUMP_SPEED), second, second_at, leaps

    def observe(self) -> Observation:
        x, y, z, vx, vy, vz, health, grounded = self._state.item()
        return Observation(
            self.world.time,
            (x, y, z),
            (vx, vy, vz),
            health,
            grounded == 1,
            self.team,
            self.flag is not None,
            self.take_events() if self.events else (),
            LazyView(self),
        )

    def take_events(self) -> list[Event]:
        events, self.events = self.events, []
        return events

    def sample(self) -> Sample:
        health, distance, islands, x, y, z = self._record.item()
        time = self.world.time
        return Sample(time, health, self.deaths, distance, self.captures, islands, x, y, z)

    def hear(self, time: float, kind: int, index: int, amount: int) -> None:
        """Act on one event from the compiled step."""
        if kind == records.DAMAGED:
            self.events.append(Event("damaged", time, amount, None, self.world.causes[index]))
        elif kind == records.PICKED_UP:
            self.events.append(Event("picked_up", time, amount, index))
        elif kind == records.TOUCHED_FLAG:
            self.world.flags[index].touch(self, time)
        elif kind == records.DIED:
            self.die(time, self.world.causes[index])
            if self.auto_respawn:
                self.spawn(time=time)
        else:
            self.events.append(Event(_MOVEMENTS[kind], time))

    @property
    def position(self) -> Point:
        return self._state.item()[:3]

    @property
    def velocity(self) -> Point:
        return self._state.item()[3:6]

    @property
    def health(self) -> int:
        return self._state.item()[6]

    @property
    def on_ground(self) -> bool:
        return self._state.item()[7] == 1

    @property
    def islands(self) -> int:
        return self._record.item()[2]

    @property
    def facing(self) -> float:
        """In radians from the x axis: the way that it last ran."""
        return atan2(self.body["face_y"].item(), self.body["face_x"].item())

    @property
    def volume(self) -> int | None:
        """The index of the liquid that it touches."""
        volume = self.body["volume"].item()
        return volume if volume >= 0 else None
