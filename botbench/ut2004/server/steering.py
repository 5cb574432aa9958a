"""The commands with which a living bot moves, turns and asks the way."""

from math import atan2, cos, sin, tau

from botbench.core.rules import STEP_HEIGHT
from botbench.sim.player import Player
from botbench.sim.protocol import Move, Point
from botbench.ut2004.codec import Message, encode
from botbench.ut2004.heights import BODY_CENTRE, raised
from botbench.ut2004.server.atlas import Atlas
from botbench.ut2004.server.status import FULL_TURN
from botbench.ut2004.vocabulary import read_command

MAX_PATH_POINTS = 16
FAR = 1e6


def obey(player: Player, atlas: Atlas, message: Message) -> str:
    """Returns the reply, which for most commands is empty."""
    if command := read_command(message):
        player.command(command)
        return ""
    centre = raised(player.position, BODY_CENTRE)
    target = atlas.location_of(message.text("Target")) or message.vector("Location")
    match message.name:
        case "CMOVE":
            x, y, z = centre
            ahead = x + FAR * cos(player.facing), y + FAR * sin(player.facing), z
            wall = atlas.rays.cast(centre, ahead)
            player.command(Move(player.world.inside(wall.location if wall else ahead)))
        case "TURNTO" if target:
            _turn(player, atan2(target[1] - centre[1], target[0] - centre[0]))
        case "TURNTO" if rotation := message.vector("Rotation"):
            _turn(player, rotation[1] / FULL_TURN * tau)
        case "ROTATE" if message.text("Axis").lower() != "vertical":
            _turn(player, player.facing + message.number("Amount") / FULL_TURN * tau)
        case "GETPATH" if target:
            return _path(atlas, player.position, target, message.text("Id"))
        case "CHECKREACH" if target:
            level = abs(target[2] - centre[2]) <= BODY_CENTRE + STEP_HEIGHT
            clear = level and not atlas.rays.cast(centre, target)
            return encode("RCH", Id=message.text("Id"), Reachable=clear, From=centre)
    return ""


def _turn(player: Player, angle: float) -> None:
    player.body[["face_x", "face_y"]] = cos(angle), sin(angle)


def _path(atlas: Atlas, start: Point, target: Point, question: str) -> str:
    path = atlas.path(start, raised(target, -BODY_CENTRE))[:MAX_PATH_POINTS]
    steps = "".join(encode("IPTH", RouteId=name, Location=location) for name, location in path)
    return encode("SPTH", MessageId=question) + steps + encode("EPTH")
