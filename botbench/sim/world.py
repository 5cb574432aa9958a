"""A level in play: its clock, players, items, lifts and flags."""

from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from botbench.core import rules
from botbench.core.level import Level
from botbench.sim import records
from botbench.sim.arena import build_arena
from botbench.sim.flags import Flag
from botbench.sim.lifts import lift_heights
from botbench.sim.player import Player
from botbench.sim.protocol import Point, SeenFlag
from botbench.sim.step import advance


class World:
    """The same level, seed and commands always give the same game."""

    def __init__(self, level: Level, seed: int = 0) -> None:
        self.level = level
        self.arena = build_arena(level)
        self.players: list[Player] = []
        self.item_spots = np.array([item.position for item in level.items]).reshape(-1, 3)
        self.causes = {records.DRAIN: "drain", records.FALL: "fall"}
        self.causes.update(enumerate(volume.liquid for volume in level.volumes))
        self._shafts = level.nav.points[[lift.nodes[0] for lift in level.lifts]].T
        self._starts = [self._starts_of(team) for team in (0, 1)]
        self.flags = [
            Flag(flag.team, self._point(flag.node), self.arena.things, len(level.items) + flag.team)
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
            flag.send_home()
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
        arena, now, end = self.arena, self.time, float(end)
        for player in self.players:
            if count := advance(arena, player.body, player.contacts, now, end):
                for event in arena.events[:count].tolist():
                    player.hear(*event)
        self.time = end
        for flag in self.flags:
            if end >= flag.back_at:
                flag.send_home()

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


@cache
def warm_up() -> None:
    """Compile or load every kernel, so that no bot pays for it with thinking time."""
    cabin = {
        "kind": "maze",
        "room": (0, 0, 0, 100, 100, 200),
        "solids": [],
        "lifts": [{"platform": (0, 0, -1, 100, 100, 0), "nodes": (0, 1)}],
        "starts": [{"node": 0}],
        "lights": {"positions": []},
        "nav": {"points": [(50, 50, 0), (50, 50, 100)], "edges": []},
    }
    world = World(Level.model_validate(cabin))
    player = world.join()
    world.step()
    _ = player.observe().view.lifts
