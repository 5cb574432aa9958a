"""A level as a GameBots server describes it: named nav points, links, items and traces."""

from collections import defaultdict
from collections.abc import Iterator
from math import dist
from typing import NamedTuple

import numpy as np

from botbench.core import rules
from botbench.core.level import Level, Travel
from botbench.core.survey import known_map
from botbench.navigation.paths import Paths
from botbench.sim.protocol import Point
from botbench.ut2004.actors import FLAG_BASE_HEIGHT, NAV_HEIGHT, PICKUP_HEIGHT, pickup_class, raised
from botbench.ut2004.protocol import JUMP_LINK, LIFT_LINK, NO_TEAM, WALK_LINK, block, encode

_BEYOND = 1e12
_CATEGORIES = {"weapon": "Weapon", "ammo": "Ammo", "shield": "Shield"}


class Hit(NamedTuple):
    location: Point
    normal: Point


class RayCaster:
    def __init__(self, level: Level) -> None:
        # What lies outside the room is six more boxes.
        outside = np.tile([-_BEYOND] * 3 + [_BEYOND] * 3, (6, 1))
        outside[range(6), [3, 4, 5, 0, 1, 2]] = level.room
        boxes = np.vstack([outside, level.solids, level.islands])
        self._low, self._high = boxes[:, :3].T.copy(), boxes[:, 3:].T.copy()

    def cast(self, start: Point, end: Point) -> Hit | None:
        """The first solid on the way: the line is in a box while it is between all its planes."""
        origin, target = np.array(start)[:, None], np.array(end)[:, None]
        near = (self._low < np.maximum(origin, target)) & (self._high > np.minimum(origin, target))
        boxes = near.all(axis=0)
        ray = target - origin
        with np.errstate(divide="ignore", over="ignore"):
            lows, highs = (
                (self._low[:, boxes] - origin) / ray,
                (self._high[:, boxes] - origin) / ray,
            )
        enters, leaves = np.minimum(lows, highs), np.maximum(lows, highs).min(axis=0)
        shares = np.where(enters.max(axis=0) < leaves, enters.max(axis=0), np.inf)
        if not (shares <= 1).any():
            return None
        box = shares.argmin()
        axis = enters[:, box].argmax()
        normal = np.where(np.arange(3) == axis, -np.sign(ray[:, 0]), 0.0)
        location = (origin + max(shares[box], 0.0) * ray)[:, 0]
        return Hit(tuple(location.tolist()), tuple(normal.tolist()))


class ServedLevel:
    """As in the game, a lift has one nav point that rides on it, and every item has its own."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.name = f"{'CTF' if level.flags else 'DM'}-{level.kind.title()}"
        self.rays = RayCaster(level)
        self._locations = [raised(point, NAV_HEIGHT) for point in level.nav.points.tolist()]
        self._ids = [self.id("PathNode", node) for node in range(len(self._locations))]
        self._roles: dict[int, dict[str, object]] = defaultdict(dict)
        self._links: dict[int, dict[int, int]] = defaultdict(dict)
        self._centre_of = {node: lift.nodes[0] for lift in level.lifts for node in lift.nodes}
        self._link_points()
        self._mark_starts_and_flags()
        self.lift_centres = [self._mark_lift(number) for number in range(len(level.lifts))]
        self.item_spots = [self._mark_item(number) for number in range(len(level.items))]
        self.pickups = [self._pickup(number) for number in range(len(level.items))]
        self._paths = Paths(known_map(level))
        self.locations = dict(zip(map(str.lower, self._ids), self._locations, strict=True))
        """Of the nav points, by their ids in lower case."""
        self.nav_lines = block("NAV", self._navs())
        self.item_lines = block("INV", self._items())
        self.class_lines = block("ITC", self._classes())

    def id(self, kind: str, number: int) -> str:
        return f"{self.name}.{kind}{number}"

    def base(self, team: int) -> Point:
        return next(self._locations[flag.node] for flag in self.level.flags if flag.team == team)

    def mover_base(self, number: int) -> dict[str, object]:
        rest = raised(self.level.nav.points[self.level.lifts[number].nodes[0]], 0.0)
        marker = self.lift_centres[number]
        return {"BaseRot": (0, 0, 0), "DelayTime": 0.0, "BasePos": rest, "NavPointMarker": marker}

    def path(self, start: Point, goal: Point) -> list[tuple[str, Point]]:
        """The ids and locations on the shortest way between the nav points nearest to the ends."""
        points = self.level.nav.points
        first, last = (int(((points - end) ** 2).sum(axis=1).argmin()) for end in (start, goal))
        nodes = (self._centre_of.get(node, node) for node in self._paths.path(first, last) or ())
        return [(self._ids[node], self._locations[node]) for node in dict.fromkeys(nodes)]

    def _navs(self) -> Iterator[str]:
        for node, (name, location) in enumerate(zip(self._ids, self._locations, strict=True)):
            if self._centre_of.get(node, node) == node:
                yield encode("NAV", Id=name, Location=location, Visible=False, **self._roles[node])
                links = (
                    encode("INGP", Id=self._ids[end], Flags=flags, CollisionR=72, CollisionH=100)
                    for end, flags in self._links[node].items()
                )
                yield block("NGP", links)

    def _items(self) -> Iterator[str]:
        for pickup, spot in zip(self.pickups, self.item_spots, strict=True):
            yield encode("INV", **pickup, Visible=False, NavPointId=spot)

    def _classes(self) -> Iterator[str]:
        for name, kind in {pickup_class(item): item.kind for item in self.level.items}.items():
            carried = name.removesuffix("Pickup") if kind in ("weapon", "ammo") else "None"
            heals = {"Amount": rules.HEALS.get(kind), "SuperHeal": kind == "mini_health_pack"}
            about: dict[str, object] = {"ItemCategory": _CATEGORIES.get(kind, "Health")}
            about |= heals if kind in rules.HEALS else {}
            yield encode("ITC", InventoryType=carried, PickupType=name, **about)

    def _link_points(self) -> None:
        # Pogamut takes a lift link to a third floor for a jump off the lift, and never uses it.
        high_stops = {node for lift in self.level.lifts for node in lift.nodes[2:]}
        for start, end, travel in self.level.nav.edges.tolist():
            flags = WALK_LINK | JUMP_LINK if travel == Travel.JUMP else WALK_LINK
            if (start in self._centre_of and start not in high_stops) or end in self._centre_of:
                flags = LIFT_LINK
            start, end = self._centre_of.get(start, start), self._centre_of.get(end, end)
            if start != end:
                self._links[start][end] = flags

    def _mark(self, node: int, kind: str, number: int, **role: object) -> str:
        self._ids[node] = self.id(kind, number)
        self._roles[node] |= role
        return self._ids[node]

    def _mark_starts_and_flags(self) -> None:
        for number, start in enumerate(self.level.starts):
            team = NO_TEAM if start.team is None else start.team
            self._mark(start.node, "PlayerStart", number, PlayerStart=True, TeamNumber=team)
        for flag in self.level.flags:
            self._mark(flag.node, ("xRedFlagBase", "xBlueFlagBase")[flag.team], 0)
            self._locations[flag.node] = raised(self.level.nav.points[flag.node], FLAG_BASE_HEIGHT)

    def _mark_lift(self, number: int) -> str:
        centre, mover = self.level.lifts[number].nodes[0], self.id("Mover", number)
        for node in self._links[centre]:
            role = {"LiftExit": True, "Mover": mover, "LiftJumpExit": False, "NoDoubleJump": False}
            self._mark(node, "LiftExit", node, **role)
        offset = (0.0, 0.0, NAV_HEIGHT)
        return self._mark(
            centre, "LiftCenter", number, LiftCenter=True, Mover=mover, LiftOffset=offset
        )

    def _mark_item(self, number: int) -> str:
        item = self.level.items[number]
        spot, location = item.node, raised(item.position, NAV_HEIGHT)
        if spot in self._roles or dist(location, self._locations[spot]) > 1e-8:
            spot = len(self._ids)
            self._ids.append("")
            self._locations.append(location)
            self._links[spot][item.node] = self._links[item.node][spot] = WALK_LINK
        role = {"Item": self.id("Pickup", number), "ItemClass": pickup_class(item)}
        return self._mark(spot, "InventorySpot", number, InvSpot=True, **role, ItemSpawned=True)

    def _pickup(self, number: int) -> dict[str, object]:
        item = self.level.items[number]
        return {
            "Id": self.id("Pickup", number),
            "Location": raised(item.position, PICKUP_HEIGHT),
            "Amount": rules.HEALS.get(item.kind, 0),
            "Dropped": False,
            "Type": pickup_class(item),
        }
