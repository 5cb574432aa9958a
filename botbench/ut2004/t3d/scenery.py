"""The objects that make up a level's rooms, liquids and light, in the order they must apply."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from botbench.core.level import Level, Physics, Volume
from botbench.ut2004.heights import raised
from botbench.ut2004.t3d.shapes import box_faces, polygon, union_faces
from botbench.ut2004.t3d.template import Values

Placed = tuple[str, Values]
"""A kind of object, and the values for its template."""

BUILDER_BOX = (-128.0, -128.0, -128.0, 128.0, 128.0, 128.0)


def located(point: Sequence[float], height: float = 0.0) -> Values:
    x, y, z = raised(point, height)
    return {"locationx": x, "locationy": y, "locationz": z}


def scenery(level: Level) -> Iterator[Placed]:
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
