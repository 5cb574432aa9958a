"""A level's objects, each with the values for its template, in the order in which they apply."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from botbench.core.errors import InputError
from botbench.core.level import Level, Lift, Physics, Travel, Volume
from botbench.core.sweep import Floats
from botbench.ut2004.actors import FLAG_BASE_HEIGHT, NAV_HEIGHT, PICKUP_HEIGHT, raised, variant_of
from botbench.ut2004.t3d.shapes import box_faces, polygon, union_faces
from botbench.ut2004.t3d.template import Values

Placed = tuple[str, Values]
"""A kind of object, and the values for its template."""

BUILDER_BOX = (-128.0, -128.0, -128.0, 128.0, 128.0, 128.0)
LONGEST_LINK = 1100.0
"""The editor joins no points that lie 1,200 or more apart."""
MAX_NAMED_LINKS = 4
MAX_LIFT_STOPS = 24
LIFT_MESH_WIDTH = 128.0
"""An estimate: the stock mesh could not be measured."""
LIFT_CLEARANCE = 8.0
"""A platform flush with the floor would never be stood on."""
_ITEM_OBJECTS = {
    "health_pack": ("HealthPack", 0.0),
    "mini_health_pack": ("MiniHealthPack", PICKUP_HEIGHT),
    "weapon": ("Weapon", 0.0),
    "ammo": ("Ammo", PICKUP_HEIGHT),
    "shield": ("ShieldPack", 0.0),
}


def located(point: Sequence[float], height: float = 0.0) -> Values:
    x, y, z = raised(point, height)
    return {"locationx": x, "locationy": y, "locationz": z}


def level_objects(level: Level) -> Iterator[Placed]:
    game = "XGame.xCTFGame" if level.flags else "XGame.xDeathMatch"
    title = f"{level.kind.title()} {level.seed}"
    room = _box(level.room)
    centre = {key: value for key, value in room.items() if key != "polygons"}
    yield "LevelInfo", {"title": title, "gametype": game, **centre}
    # The editor takes the first brush as its own tool, not as part of the level.
    yield "BuilderBrush", _box(BUILDER_BOX)
    yield "DefaultPhysicsVolume", centre
    yield "Room", room
    yield from (("Wall", _box(box)) for box in level.solids.tolist())
    yield from (("Island", _box(box)) for box in level.islands.tolist())
    yield "PhysicsVolume", {**room, **_physics(level.physics, level.physics.drain)}
    for volume in level.volumes:
        yield from _liquid(volume, level.physics)
    yield "ZoneInfo", located(level.nav.points[level.starts[0].node], height=64.0)
    yield from _lights(level)
    yield from _game_objects(level)


def _box(box: Sequence[float]) -> Values:
    corners = list(zip(box[:3], box[3:], strict=True))
    polygons = _box_polygons(tuple(high - low for low, high in corners))
    return {**located([(low + high) / 2 for low, high in corners]), "polygons": polygons}


@lru_cache(maxsize=1024)
def _box_polygons(size: tuple[float, ...]) -> list[Values]:
    return [polygon(face) for face in box_faces(size)]


def _physics(physics: Physics, damage: int) -> Values:
    x, y, z = physics.gravity
    return {
        "gravityx": x,
        "gravityy": y,
        "gravityz": z,
        "groundfriction": physics.ground_friction,
        "terminalvelocity": physics.terminal_velocity,
        "paincausing": damage > 0,
        "damagepersec": float(damage),
    }


def _liquid(volume: Volume, physics: Physics) -> Iterator[Placed]:
    """One actor for the whole body, since each actor hurts on entry and has its own timer."""
    if not len(volume.boxes):
        return
    centre = (volume.boxes[0, :3] + volume.boxes[0, 3:]) / 2
    faces = union_faces(volume.boxes)
    name, place = volume.liquid.title(), located(centre.tolist())
    shape = {**place, "polygons": [polygon(face) for face in faces]}
    yield f"{name}Volume", {**shape, **_physics(physics, volume.damage)}
    for face in faces:
        if (face.axis, face.sign) == (2, 1):
            yield f"{name}Surface", {**place, "polygons": [polygon(face)]}


def _lights(level: Level) -> Iterator[Placed]:
    lights = level.lights
    colour = {
        "lighthue": lights.hue,
        "lightsaturation": lights.saturation,
        "lightbrightness": lights.brightness,
        "lightradius": lights.radius,
    }
    yield from (("Light", {**colour, **located(point)}) for point in lights.positions.tolist())


def _game_objects(level: Level) -> Iterator[Placed]:
    """What bots use: nav points, starts, flags, lifts and items."""
    points, exits = level.nav.points, _lift_exits(level)
    yield from _nav_points(level, exits)
    yield from _intermediate_nodes(level)
    for flag in level.flags:
        yield (
            ("RedFlagBase", "BlueFlagBase")[flag.team],
            located(points[flag.node], FLAG_BASE_HEIGHT),
        )
    for number, lift in enumerate(level.lifts):
        yield from _lift(level, lift, f"Lift{number}", exits)
    for item in level.items:
        kind, height = _ITEM_OBJECTS[item.kind]
        yield kind, {"variant": variant_of(item), **located(item.position, height)}


def _nav_points(level: Level, exits: dict[int, list[int]]) -> Iterator[Placed]:
    """A start, a flag base and a lift's own markers each stand in for a path node."""
    points = level.nav.points.tolist()
    marked = {spot.node for spot in level.starts + level.flags}.union(exits, *exits.values())
    objects = [("PlayerStart", i, start.node, start.team) for i, start in enumerate(level.starts)]
    plain = (node for node in range(len(points)) if node not in marked)
    objects += [("PathNode", node, node, None) for node in plain]
    links = _named_links(level, {node: f"{kind}{serial}" for kind, serial, node, _ in objects})
    for kind, serial, node, team in objects:
        place = located(points[node], NAV_HEIGHT)
        yield kind, {"name": f"{kind}{serial}", "team": team or 0, **place, **links[node]}


def _named_links(level: Level, names: dict[int, str]) -> dict[int, dict[str, list[Values]]]:
    """The editor finds links by itself, so jumps are forced and one-way passages half barred."""
    links: dict[int, dict[str, list[Values]]] = defaultdict(
        lambda: {"forced": [], "proscribed": []}
    )
    points, edges = level.nav.points, level.nav.edges
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    shortest_first = edges[np.argsort(lengths, kind="stable")].tolist()
    pairs = {(start, end) for start, end, _ in shortest_first}

    def name(node: int, how: str, target: int) -> None:
        if target in names and len(links[node][how]) < MAX_NAMED_LINKS:
            links[node][how].append({"target": names[target]})

    for start, end, travel in shortest_first:
        if travel == Travel.JUMP:
            name(start, "forced", end)
        elif (end, start) not in pairs:
            name(end, "proscribed", start)
    return links


def _intermediate_nodes(level: Level) -> Iterator[Placed]:
    """More path nodes along the edges that are too long for the editor to join."""
    points, edges = level.nav.points, level.nav.edges
    pairs = np.unique(np.sort(edges[edges[:, 2] == Travel.WALK, :2], axis=1), axis=0)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    serial = len(points)
    for start, end in points[pairs[lengths > LONGEST_LINK]]:
        pieces = math.ceil(math.dist(start, end) / LONGEST_LINK)
        for point in np.linspace(start, end, pieces + 1)[1:-1]:
            if start[2] != end[2]:
                point[2] = _floor_under(level, point, max(start[2], end[2]))
            values = {"name": f"PathNode{serial}", "forced": [], "proscribed": []}
            yield "PathNode", {**values, **located(point, NAV_HEIGHT)}
            serial += 1


def _floor_under(level: Level, point: Floats, highest: float) -> float:
    boxes = level.solids[level.solids[:, 5] <= highest]
    under = ((boxes[:, :2] <= point[:2]) & (point[:2] <= boxes[:, 3:5])).all(axis=1)
    return boxes[under, 5].max(initial=level.room[2])


def _lift_exits(level: Level) -> dict[int, list[int]]:
    """For each nav point in a shaft, those that one can walk to from it."""
    exits: dict[int, list[int]] = {node: [] for lift in level.lifts for node in lift.nodes}
    walks = level.nav.edges[level.nav.edges[:, 2] == Travel.WALK, :2]
    for start, end in walks[np.isin(walks[:, 0], list(exits))].tolist():
        exits[start].append(end)
    return exits


def _lift(level: Level, lift: Lift, name: str, exits: dict[int, list[int]]) -> Iterator[Placed]:
    if len(lift.nodes) > MAX_LIFT_STOPS:
        raise InputError(f"a lift in the game has at most {MAX_LIFT_STOPS} stops")
    points = level.nav.points
    x0, y0, _, x1, y1, top = lift.platform
    rest = ((x0 + x1) / 2, (y0 + y1) / 2, top + LIFT_CLEARANCE)
    heights = points[list(lift.nodes), 2].tolist()
    mover = {
        "name": name,
        "movetime": lift.move_seconds,
        "stayopentime": lift.wait_seconds,
        "numkeys": len(heights),
        "keys": [{"key": key, "rise": z - heights[0]} for key, z in enumerate(heights)][1:],
        "scalex": (x1 - x0) / LIFT_MESH_WIDTH,
        "scaley": (y1 - y0) / LIFT_MESH_WIDTH,
    }
    yield "Lift", {**mover, **located(rest)}
    yield "LiftCenter", {"lifttag": name, **located(rest, NAV_HEIGHT)}
    for stop, node in enumerate(lift.nodes):
        for end in exits[node]:
            yield "LiftExit", {"lifttag": name, "key": stop, **located(points[end], NAV_HEIGHT)}
