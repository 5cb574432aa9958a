"""The protocol's constants, and our commands in its words."""

from botbench.core.errors import InputError
from botbench.core.limits import MAX_COORDINATE
from botbench.sim.protocol import Command, Jump, Move, Point, Stop
from botbench.ut2004.codec import Message, encode
from botbench.ut2004.heights import BODY_CENTRE, raised

LOOPBACK = "127.0.0.1"
BOT_PORT = 3000
GREETINGS = {"bot": "HELLO_BOT", "control": "HELLO_CONTROL_SERVER", "observer": "HELLO_OBSERVER"}
NO_TEAM = 255
WALK_LINK, JUMP_LINK, LIFT_LINK, PROSCRIBED_LINK, FORCED_LINK = 1, 8, 32, 128, 256
DAMAGE_TYPES = {
    "water": "Gameplay.Drowned",
    "acid": "Gameplay.Corroded",
    "lava": "Engine.FellLava",
    "drain": "Engine.DamageType",
    "fall": "Engine.Fell",
    "respawn": "Engine.Suicided",
}


def three_ports(bot: int, control: int | None, observer: int | None) -> dict[str, int]:
    """The control and observer ports follow the bot port unless given. 0 is any free port."""
    ports = {
        "bot": bot,
        "control": (bot and bot + 1) if control is None else control,
        "observer": (bot and bot + 2) if observer is None else observer,
    }
    for role, port in ports.items():
        check_port(role, port)
    return ports


def check_port(role: str, port: int) -> None:
    if not 0 <= port <= 65535:
        raise InputError(f"the {role} port must be from 0 to 65535, not {port}")


def command_line(command: Command) -> str:
    if isinstance(command, Move):
        then = command.then and raised(command.then, BODY_CENTRE)
        return encode("MOVE", FirstLocation=raised(command.first, BODY_CENTRE), SecondLocation=then)
    if isinstance(command, Jump):
        # Under strong gravity a hundredth of a second is too coarse for the second push.
        delay = f"{command.delay:.5f}"
        return encode("JUMP", DoubleJump=command.double, Delay=delay, Force=command.force)
    return encode("STOP" if isinstance(command, Stop) else "RESPAWN")


def read_command(message: Message) -> Command | None:
    """None for a line that is not a well-formed MOVE, JUMP or STOP."""
    if message.name == "MOVE" and (first := read_feet(message, "FirstLocation")):
        return Move(first, read_feet(message, "SecondLocation"))
    if message.name == "JUMP":
        delay, force = message.number("Delay", Jump().delay), message.optional_number("Force")
        valid = delay >= 0 and (force or 0) >= 0
        return Jump(message.truth("DoubleJump"), delay, force) if valid else None
    return Stop() if message.name == "STOP" else None


def read_feet(message: Message, key: str) -> Point | None:
    """Where a body stands if its centre is at this location."""
    if not (centre := message.vector(key)):
        return None
    return centre[0], centre[1], max(centre[2] - BODY_CENTRE, -MAX_COORDINATE)
