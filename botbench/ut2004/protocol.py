"""GameBots2004: its lines, `NAME {Key value} {Key value}`, its constants and our commands."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from botbench.core.errors import InputError
from botbench.core.limits import MAX_COORDINATE
from botbench.sim.protocol import Command, Jump, Move, Point, Stop
from botbench.ut2004.actors import BODY_CENTRE, raised

MAX_LINE_BYTES = 8192
MAX_ATTRIBUTES = 64
_LINE = re.compile(r"\s*(\w+)((?:\s*\{[^{}]*\})*)\s*", re.ASCII)
_ATTRIBUTE = re.compile(r"\{\s*([^{}]*)\}")
_NUMBER = re.compile(r"\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*", re.ASCII | re.IGNORECASE)

STILL = (0.0, 0.0, 0.0)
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


class Message(NamedTuple):
    """A decoded line. A value that is missing or malformed reads as the default."""

    name: str
    """In upper case."""
    attributes: Mapping[str, str]
    """By lower-case key."""

    def text(self, key: str, default: str = "") -> str:
        return self.attributes.get(key.lower(), default)

    def truth(self, key: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(self.text(key).strip().lower(), default)

    def number(self, key: str, default: float = 0.0) -> float:
        number = self.optional_number(key)
        return default if number is None else number

    def optional_number(self, key: str) -> float | None:
        return _number(self.text(key))

    def vector(self, key: str) -> Point | None:
        parts = self.text(key).split(",")
        if len(parts) != 3:
            return None
        x, y, z = map(_number, parts)
        return None if x is None or y is None or z is None else (x, y, z)


def _number(text: str) -> float | None:
    if _NUMBER.fullmatch(text) and abs(number := float(text)) <= MAX_COORDINATE:
        return number
    return None


def decode(line: str) -> Message | None:
    """None for a line that is no message."""
    if not (match := _LINE.fullmatch(line)):
        return None
    pairs = [pair.partition(" ") for pair in _ATTRIBUTE.findall(match[2])[:MAX_ATTRIBUTES]]
    return Message(match[1].upper(), {key.lower(): value for key, _, value in pairs})


def encode(name: str, /, **attributes: object) -> str:
    """One line with its ending. An attribute that is None is left out."""
    pairs = (
        f" {{{key} {_value(value)}}}" for key, value in attributes.items() if value is not None
    )
    return f"{name}{''.join(pairs)}\r\n"


def block(name: str, lines: Iterable[str] = ()) -> str:
    """Lines between the messages that start and end their kind."""
    return "".join([encode(f"S{name}"), *lines, encode(f"E{name}")])


def _value(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, tuple):
        return ",".join(map(_value, value))
    return plain_text(value) if isinstance(value, str) else str(value)


def plain_text(text: str) -> str:
    """The protocol has no escapes, so whatever could end a value or a line is replaced."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text.replace("{", "(").replace("}", ")")


class Decoder:
    """Turns bytes into messages as they arrive, and skips garbage and overlong lines."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        *lines, rest = (self._unfinished + data).replace(b"\r", b"\n").split(b"\n")
        # One byte over the limit is enough to remember that the line is too long.
        self._unfinished = rest[: MAX_LINE_BYTES + 1]
        texts = (line.decode(errors="replace") for line in lines if 0 < len(line) <= MAX_LINE_BYTES)
        return [message for text in texts if (message := decode(text))]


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
        # And 0 would mean the default.
        delay = f"{max(command.delay, 1e-5):.5f}"
        force = None if command.force is None else max(command.force, 0.01)
        return encode("JUMP", DoubleJump=command.double, Delay=delay, Force=force)
    return encode("STOP" if isinstance(command, Stop) else "RESPAWN")


def read_command(message: Message) -> Command | None:
    """None for a line that is not a well-formed MOVE, JUMP or STOP."""
    if message.name == "MOVE" and (first := read_feet(message, "FirstLocation")):
        return Move(first, read_feet(message, "SecondLocation"))
    if message.name == "JUMP":
        # As in the game, 0 means the default.
        delay, force = message.number("Delay") or Jump().delay, message.number("Force") or None
        valid = delay >= 0 and (force or 0) >= 0
        return Jump(message.truth("DoubleJump"), delay, force) if valid else None
    return Stop() if message.name == "STOP" else None


def read_feet(message: Message, key: str) -> Point | None:
    """Where a body stands if its centre is at this location."""
    if not (centre := message.vector(key)):
        return None
    return centre[0], centre[1], max(centre[2] - BODY_CENTRE, -MAX_COORDINATE)
