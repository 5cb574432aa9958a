"""A level in play: its clock, players, items, lifts and flags."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from math import inf
from random import Random

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from botbench.core import rules
from botbench.core.level import Level
from botbench.sim.arena import (
    BODY,
    BOX,
    BUMPED,
    CONTACT,
    DAMAGED,
    DIED,
    DRAIN,
    FALL,
    FELL,
    FLAG_HEIGHT,
    LANDED,
    PICKED_UP,
    TOUCHED_FLAG,
    Table,
    build_arena,
    contact_count,
    upright,
)
from botbench.sim.body import Body
from botbench.sim.geometry import look
from botbench.sim.journal import ROW_TYPE, GameEvent, GameEventKind
from botbench.sim.lifts import lift_heights
from botbench.sim.motion import advance
from botbench.sim.observer import Sample
from botbench.sim.protocol import (
    Command,
    Event,
    EventKind,
    Jump,
    Move,
    Observation,
    Point,
    SeenBot,
    SeenFlag,
    Stop,
    View,
)

DROPPED_SECONDS = 25.0
_MOVEMENTS: dict[int, EventKind] = {
    FELL: "fell",
    LANDED: "landed",
    BUMPED: "bumped",
}
_NO_ROWS = np.zeros(0, ROW_TYPE)


class World:
    """The same level, seed and commands always give the same game."""

    def __init__(self, level: Level, seed: int = 0) -> None:
        self.level = level
        self.arena = build_arena(level)
        self.players: list[Player] = []
        self.on_event: Callable[[Player, GameEvent], None] | None = None
        """Is told each event of the game, with the player whom it concerns."""
        self.item_spots = np.array([item.position for item in level.items]).reshape(-1, 3)
        self.causes = {DRAIN: "drain", FALL: "fall"}
        self.causes.update(enumerate(volume.liquid for volume in level.volumes))
        self._shafts = level.nav.points[[lift.nodes[0] for lift in level.lifts]].T
        self._starts = [self._starts_of(team) for team in (0, 1)]
        self.flags = [
            TeamFlag(
                flag.team, self._point(flag.node), self.arena.things, len(level.items) + flag.team
            )
            for flag in sorted(level.flags, key=lambda flag: flag.team)
        ]
        self.reset(seed)

    def reset(self, seed: int = 0) -> None:
        """Begin again with the same players."""
        self.time = 0.0
        self.team_scores = [0, 0]
        self._seed = seed
        self._random: Random | None = None
        self.arena.things["back_at"][: len(self.level.items)] = 0
        self.arena.lifts["started"].fill(-np.inf)
        for flag in self.flags:
            flag.reset()
        for player in self.players:
            player.reset()

    def join(self, name: str = "bot", team: int = 0, auto_respawn: bool = True) -> Player:
        self.players.append(Player(self, name, team, auto_respawn))
        return self.players[-1]

    def leave(self, player: Player) -> None:
        self.players.remove(player)
        if player.flag:
            player.flag.drop(player, self.time)

    def step(self, seconds: float = rules.DECISION_SECONDS) -> None:
        self.run_until(self.time + seconds)

    def run_until(self, end: float) -> None:
        """A player that dies starts again at once, and stands there until the step ends."""
        end = float(end)
        for player in self.players:
            self._advance(player, end, _NO_ROWS)
        self.time = end
        for flag in self.flags:
            if end >= flag.back_at:
                flag.send_home(flag.back_at)

    def run_while_quiet(self, rows: Table) -> int:
        """Move the only player on by a decision, and by one more for each of the journal's `rows`.

        It stops at the first decision that has more to be told than the drain's hits.
        Returns the number of decisions passed over, whose rows it has filled.
        """
        (player,) = self.players
        filled = self._advance(player, self.time + rules.DECISION_SECONDS, rows)
        self.time += (filled + 1) * rules.DECISION_SECONDS
        return filled

    def _advance(self, player: Player, end: float, rows: Table) -> int:
        count, filled = _compiled_advance()(
            self.arena, player.body, player.contacts, self.time, end, rows
        )
        if count:
            for event in self.arena.events[:count].tolist():
                player.apply_event(*event)
        return filled

    def item_present(self, item: int) -> bool:
        return bool(self.arena.things["back_at"][item] <= self.time)

    def lift_spots(self, ahead: float = 0.0) -> NDArray[np.float64]:
        """The middle of each platform's top, now or some seconds `ahead`."""
        spots = self._shafts.copy()
        lift_heights(self.arena, self.time + ahead, spots[2])
        return np.ascontiguousarray(spots.T)

    def flag(self, team: int) -> SeenFlag:
        return self.flags[team].state

    def pick_start(self, team: int) -> Point:
        starts = self._starts[team]
        if len(starts) == 1:
            return starts[0]  # Seeding takes longer than the rest of a reset.
        self._random = self._random or Random(self._seed)
        return self._random.choice(starts)

    def inside(self, position: Point) -> Point:
        """The nearest place to `position` where the room has space for a body."""
        radius, room = rules.BODY_RADIUS, self.level.room
        low = np.add(room[:3], (radius, radius, 0))
        high = np.subtract(room[3:], (radius, radius, rules.BODY_HEIGHT))
        return tuple(np.maximum(np.minimum(position, high), low).tolist())

    def _starts_of(self, team: int) -> list[Point]:
        own = [start for start in self.level.starts if start.team in (team, None)]
        return [self.inside(self._point(start.node)) for start in own or self.level.starts]

    def _point(self, node: int) -> Point:
        return tuple(self.level.nav.points[node].tolist())


class Player(Body):
    """A bot's place in the world: it takes commands and gives observations."""

    def __init__(self, world: World, name: str, team: int, auto_respawn: bool) -> None:
        super().__init__()
        self.world, self.name, self.team, self.auto_respawn = world, name, team, auto_respawn
        self.contacts = np.zeros(contact_count(world.level), CONTACT)
        self.flag: TeamFlag | None = None
        self.reset()

    def reset(self) -> None:
        """Forget everything and begin again."""
        self.deaths = self.respawns = self.captures = 0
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
        world = self.world
        self._begin_life(world.inside(position) if position else world.pick_start(self.team), time)
        self.alive = True
        self.events.append(Event("spawned", time))

    def die(self, time: float, cause: str) -> None:
        """A life that is given up, with the cause "respawn", is not counted among the deaths."""
        self.alive = False
        self._life[0] = 0, False
        self.deaths += cause != "respawn"
        self.respawns += cause == "respawn"
        self.first_death = min(self.first_death, time)
        self.events.append(Event("died", time, cause=cause))
        self.record(time, "died", self.position, cause)
        if self.flag:
            self.flag.drop(self, time)

    def command(self, command: Command) -> None:
        if isinstance(command, Move):
            self._order_move(command)
        elif isinstance(command, Jump):
            self._order_jump(command, self.world.time)
        elif isinstance(command, Stop):
            self._order_stop()
        else:
            self.spawn()

    def stride(self, dx: float, dy: float, jump: Jump | None = None) -> None:
        """A quicker way to command a `Move` by this much, and then the `jump`."""
        x, y = self._state.item()[:2]
        self._move[0] = x + dx, y + dy, 0, 0, 1, 0
        if jump:
            self._order_jump(jump, self.world.time)

    def record(self, time: float, kind: GameEventKind, position: Point, detail: int | str) -> None:
        if self.world.on_event:
            self.world.on_event(self, GameEvent(time, kind, position, detail))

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
        health, distance, islands, x, y, z, grounded = self._record.item()
        return Sample(
            self.world.time, health, self.deaths, distance, self.captures, islands,
            x, y, z, 1 - grounded, 1 if self.flag else 0, self.respawns,
        )  # fmt: skip

    def apply_event(self, time: float, kind: int, index: int, amount: int) -> None:
        """Act on one event from the compiled step."""
        if kind == DAMAGED:
            self.events.append(Event("damaged", time, amount, None, self.world.causes[index]))
        elif kind == PICKED_UP:
            self.events.append(Event("picked_up", time, amount, index))
            self.record(time, "picked_up", self.world.level.items[index].position, index)
        elif kind == TOUCHED_FLAG:
            self.world.flags[index].touch(self, time)
        elif kind == DIED:
            self.die(time, self.world.causes[index])
            if self.auto_respawn:
                self.spawn(time=time)
        else:
            self.events.append(Event(_MOVEMENTS[kind], time))


class TeamFlag:
    """One team's flag. It keeps its `row` of the arena up to date, so that bodies can touch it."""

    def __init__(self, team: int, home: Point, things: Table, row: int) -> None:
        self.team, self.home = team, home
        self._things, self._row = things, row
        self.holder: Player | None = None
        self._taken_by: Player | None = None
        self._put(home, back_at=inf)

    @property
    def state(self) -> SeenFlag:
        if self.holder:
            return SeenFlag("held", self.holder.position)
        return SeenFlag("home" if self.back_at == inf else "dropped", self._position)

    def reset(self) -> None:
        if self.holder or self.back_at < inf:
            self._put(self.home, back_at=inf)

    def send_home(self, now: float) -> None:
        if self._taken_by:
            self._taken_by.record(now, "flag_returned", self.home, self.team)
        self.reset()

    def drop(self, holder: Player, now: float) -> None:
        """A flag that would fall, or lie in a liquid, goes home at once."""
        if holder.on_ground and holder.volume is None:
            self._put(holder.position, back_at=now + DROPPED_SECONDS)
            holder.record(now, "flag_dropped", holder.position, self.team)
        else:
            self.send_home(now)

    def touch(self, player: Player, now: float) -> None:
        if self.holder:
            return
        if player.team != self.team:
            self.holder = self._taken_by = player
            self.back_at, player.flag = inf, self
            player.events.append(Event("took_flag", now))
            player.record(now, "took_flag", self._position, self.team)
        elif self.back_at < inf:
            self.send_home(now)
        elif player.flag:
            player.record(now, "captured", self.home, player.flag.team)
            player.flag.reset()
            player.captures += 1
            player.world.team_scores[self.team] += 1
            player.events.append(Event("captured", now))

    def _put(self, position: Point, back_at: float) -> None:
        if self.holder:
            self.holder.flag = None
        self.holder, self._position, self.back_at = None, position, back_at
        self._things[BOX][self._row] = upright(position, FLAG_HEIGHT)


class LazyView(View):
    """Each part is the player's view at the time when it is first read."""

    def __init__(self, player: Player) -> None:
        self.player = player

    @cached_property
    def items(self) -> dict[int, bool]:  # type: ignore[override]
        world = self.player.world
        return {item: world.item_present(item) for item in self._visible(world.item_spots)}

    @cached_property
    def lifts(self) -> dict[int, float]:  # type: ignore[override]
        spots = self.player.world.lift_spots()
        return {lift: float(spots[lift, 2]) for lift in self._visible(spots)}

    @cached_property
    def flags(self) -> dict[int, SeenFlag]:  # type: ignore[override]
        world = self.player.world
        flags = [world.flag(team) for team in range(len(world.level.flags))]
        seen = self._visible([flag.position for flag in flags])
        return {i: flag if i in seen else SeenFlag(flag.state) for i, flag in enumerate(flags)}

    @cached_property
    def bots(self) -> list[SeenBot]:  # type: ignore[override]
        others = [p for p in self.player.world.players if p.alive and p is not self.player]
        seen = (others[i] for i in self._visible([other.position for other in others]))
        return [SeenBot(other.name, other.team, other.position, other.velocity) for other in seen]

    def _visible(self, places: object) -> list[int]:
        spots = np.asarray(places, np.float64).reshape(-1, 3)
        seen = np.zeros(len(spots), np.bool_)
        look(self.player.world.arena, self.player.body, spots, seen)
        return seen.nonzero()[0].tolist()


@cache
def _compiled_advance() -> Callable[..., tuple[int, int]]:
    """Bound to its types, since checking them on every call costs more than a step."""
    tables = build_arena(_tiny_level()), np.zeros(1, BODY), np.zeros(1, CONTACT)
    return advance.compile(tuple(map(typeof, (*tables, 0.0, 0.0, _NO_ROWS))))


@cache
def warm_up() -> None:
    """Compile or load every kernel, so that no bot pays for it with thinking time."""
    world = World(_tiny_level())
    player = world.join()
    world.step()
    _ = player.observe().view.lifts


def _tiny_level() -> Level:
    tiny = {
        "kind": "maze",
        "room": (0, 0, 0, 100, 100, 200),
        "solids": [],
        "lifts": [{"platform": (0, 0, -1, 100, 100, 0), "nodes": (0, 1)}],
        "starts": [{"node": 0}],
        "lights": {"positions": []},
        "nav": {"points": [(50, 50, 0), (50, 50, 100)], "edges": []},
    }
    return Level.model_validate(tiny)
