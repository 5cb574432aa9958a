"""The nav graph, items, starts, flags and lifts, as far as a server's handshake tells them."""

from collections import defaultdict
from collections.abc import Sequence
from math import dist

from botbench.core.level import Flag, Item, Start, Team, Travel
from botbench.sim.protocol import Point
from botbench.ut2004 import protocol
from botbench.ut2004.actors import FLAG_BASE_HEIGHT, NAV_HEIGHT, kind_of, raised
from botbench.ut2004.protocol import Message

SHORT_WALK = 160.0
SAME_FLOOR = 40.0
TEAMS: dict[float, Team] = {0: 0, 1: 1}


class DeclaredMap:
    """The game gives each item a nav point and each lift only one. We undo both."""

    def __init__(self, handshake: Sequence[Message]) -> None:
        self._info = next((m for m in handshake if m.name == "NFO"), Message("NFO", {}))
        self._movers = {m.text("Id"): m for m in handshake if m.name == "MOV"}
        self._navs, self._links = _read_navs(handshake)
        self._places = {name: _place(nav) for name, nav in self._navs.items()}
        beside = {name: host for name in self._navs if (host := self._host_of(name))}
        kept = [name for name in self._navs if name not in beside]
        self._nodes = {name: node for node, name in enumerate(kept)}
        self.points = [self._places[name] for name in kept]
        self.edges: list[tuple[int, int, int]] = []
        self.items: list[Item] = []
        self.shafts: list[tuple[list[int], Message]] = []
        """Each lift's nodes from the bottom up, and its MOV line."""
        self.item_numbers: dict[str, int] = {}
        """By the item's id, and by that of its nav point."""
        self.lift_numbers: dict[str, int] = {}
        for name, nav in self._navs.items():
            self._add_item(name, nav, self._nodes[beside.get(name, name)])
        for name in kept:
            (self._add_lift if self._navs[name].truth("LiftCenter") else self._add_edges)(name)

    @property
    def kind(self) -> str:
        """The kind of level whose chart and scores suit it."""
        if self.flags:
            return "water"
        return "lava" if "lava" in self._info.text("Level").lower() else "maze"

    @property
    def starts(self) -> tuple[Start, ...]:
        return tuple(
            Start(node=self._nodes[name], team=TEAMS.get(nav.number("TeamNumber", -1)))
            for name, nav in self._navs.items()
            if nav.truth("PlayerStart")
        )

    @property
    def flags(self) -> tuple[Flag, ...]:
        red, blue = self._info.vector("RedBaseLocation"), self._info.vector("BlueBaseLocation")
        if not (red and blue and self.points):
            return ()
        return Flag(node=self._base(red), team=0), Flag(node=self._base(blue), team=1)

    def _base(self, location: Point) -> int:
        feet = raised(location, -FLAG_BASE_HEIGHT)
        return min(range(len(self.points)), key=lambda node: dist(self.points[node], feet))

    def _host_of(self, name: str) -> str | None:
        """The nav point off which an item's own point hangs, if it is no more than that."""
        nav, neighbours = self._navs[name], list(self._links[name])
        if not nav.truth("InvSpot") or nav.truth("PlayerStart") or len(neighbours) != 1:
            return None
        host = neighbours[0]
        walks = self._links[name][host] == self._links[host].get(name) == protocol.WALK_LINK
        near = dist(self._places[name], self._places[host]) <= SHORT_WALK
        return host if walks and near and len(self._links[host]) > 1 else None

    def _add_item(self, name: str, nav: Message, node: int) -> None:
        if nav.truth("InvSpot") and (found := kind_of(nav.text("ItemClass"))):
            self.item_numbers[name] = self.item_numbers[nav.text("Item")] = len(self.items)
            position = self._places[name]
            self.items.append(Item(kind=found[0], variant=found[1], position=position, node=node))

    def _add_edges(self, name: str) -> None:
        for end, flags in self._links[name].items():
            if end in self._nodes and not self._navs[end].truth("LiftCenter"):
                jumps = flags & (protocol.JUMP_LINK | protocol.FORCED_LINK)
                travel = Travel.JUMP if jumps else Travel.WALK
                self.edges.append((self._nodes[name], self._nodes[end], travel))

    def _add_lift(self, name: str) -> None:
        """The centre becomes the shaft's lowest point, with one more for each higher exit."""
        shaft, (x, y, _) = [self._nodes[name]], self._places[name]
        exits = sorted(self._nodes[end] for end in self._links[name] if end in self._nodes)
        for place, node in enumerate(sorted(exits, key=lambda node: self.points[node][2])):
            height = self.points[node][2]
            if place == 0:
                self.points[shaft[0]] = x, y, height
            elif height > self.points[shaft[-1]][2] + SAME_FLOOR:
                shaft.append(len(self.points))
                self.points.append((x, y, height))
                self._join(shaft[-2], shaft[-1], Travel.LIFT)
            self._join(shaft[-1], node, Travel.WALK)
        if len(shaft) > 1:
            self.lift_numbers[name] = len(self.shafts)
            mover = self._movers.get(self._navs[name].text("Mover"), Message("MOV", {}))
            self.shafts.append((shaft, mover))

    def _join(self, one: int, other: int, travel: Travel) -> None:
        self.edges += (one, other, travel), (other, one, travel)


def _read_navs(
    handshake: Sequence[Message],
) -> tuple[dict[str, Message], dict[str, dict[str, int]]]:
    """Each NAV line by its id, and the flags of the usable links from it."""
    navs = {m.text("Id"): m for m in handshake if m.name == "NAV" and m.vector("Location")}
    links: dict[str, dict[str, int]] = defaultdict(dict)
    current = ""
    for message in handshake:
        name, flags = message.text("Id"), int(message.number("Flags"))
        if message.name == "NAV":
            current = name
        elif message.name == "INGP" and name in navs and not flags & protocol.PROSCRIBED_LINK:
            links[current][name] = flags
    return navs, links


def _place(nav: Message) -> Point:
    location = nav.vector("Location")
    assert location
    return raised(location, -(FLAG_BASE_HEIGHT if "FlagBase" in nav.text("Id") else NAV_HEIGHT))
