"""What a bot sees and what it may answer, in the simulator and over a socket alike.

Every position is at foot level, and nothing here gives away the gravity.
"""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, runtime_checkable

from botbench.core.limits import MAX_COORDINATE
from botbench.core.rules import FULL_HEALTH

if TYPE_CHECKING:
    from botbench.core.known_map import KnownMap

Point = tuple[float, float, float]
MAX_COMMANDS = 16


class InvalidCommand(ValueError):
    """A bot's answer that is not a command."""


@dataclass(slots=True)
class Move:
    """Run to `first`, then to `then`, and halt there. Replaces the move under way.

    The body turns for `then` when it is 25 from `first`. In the air it steers, but weakly.
    """

    first: Point
    then: Point | None = None

    def __post_init__(self) -> None:
        self.first = as_point(self.first)
        if self.then is not None:
            self.then = as_point(self.then)


@dataclass(slots=True)
class Jump:
    """Leave the ground at the current velocity, so take a run-up. Ignored in the air.

    A double jump pushes off again after `delay` seconds, landed or not. `force` is the upward
    speed of both together: the first takes up to 340 of it and the second up to 415 of the rest.
    """

    double: bool = False
    delay: float = 0.5
    force: float | None = None

    def __post_init__(self) -> None:
        self.double = bool(self.double)
        self.delay = _amount("delay", self.delay)
        if self.force is not None:
            self.force = _amount("force", self.force)


@dataclass(slots=True)
class Stop:
    """End the move. Friction brings the body to rest, once it is on the ground."""


@dataclass(slots=True)
class Respawn:
    """Give up this life and start again. That is not counted as a death."""


Command = Move | Jump | Stop | Respawn
EventKind = Literal[
    "spawned", "damaged", "died", "picked_up", "fell", "landed", "bumped", "took_flag", "captured"
]


class Event(NamedTuple):
    """Something that happened to the bot. "fell" is running off an edge without a jump."""

    kind: EventKind
    time: float = 0.0
    amount: int = 0
    """Health lost ("damaged") or gained ("picked_up")."""
    item: int | None = None
    """What was picked up, as an index into the known map's items."""
    cause: str = ""
    """Of damage or death: "water", "acid", "lava", "drain", "fall" or "respawn"."""


class SeenBot(NamedTuple):
    name: str
    team: int
    position: Point
    velocity: Point


class SeenFlag(NamedTuple):
    state: Literal["home", "held", "dropped"]
    position: Point | None = None
    """None when out of sight."""


@dataclass
class View:
    """What is in sight. Numbers are indices into the known map's items and lifts."""

    items: Mapping[int, bool] = field(default_factory=dict)
    """For each item's spot in sight, whether the item is there."""
    lifts: Mapping[int, float] = field(default_factory=dict)
    """The height of each platform in sight."""
    flags: Mapping[int, SeenFlag] = field(default_factory=dict)
    """By team. The state of a flag is known even when it is out of sight."""
    bots: Sequence[SeenBot] = ()


class Observation(NamedTuple):
    """What a bot is told before each decision: its own state, its events and its view."""

    time: float
    position: Point
    velocity: Point = (0.0, 0.0, 0.0)
    health: int = FULL_HEALTH
    on_ground: bool = True
    team: int = 0
    has_flag: bool = False
    events: Sequence[Event] = ()
    """Since the previous observation, oldest first. Every life begins with "spawned"."""
    view: View = View()

    def happened(self, kind: EventKind) -> bool:
        return kind in [event.kind for event in self.events]


@runtime_checkable
class Bot(Protocol):
    """A player of the game: any class with these two methods. No base class is needed.

    A constructor with a `planner` keyword is given a `Planner`. A bot that keeps a list of
    points in `planned_route`, and replaces the list when its plan changes, has it recorded.
    One that sets `idle_until` to a time lets the simulator leave out its decisions before then,
    for as long as nothing happens to it but the drain.
    """

    def start(self, known_map: "KnownMap", seed: int) -> None:
        """Called before the first `act`, and again if the host learns more about the map."""

    def act(self, observation: Observation) -> Command | Iterable[Command] | None:
        """Called four times a second. Returning nothing carries on with the current move."""


def as_commands(answer: Any) -> Sequence[Command]:
    """Whatever `act` returned as a list of commands, or raise `InvalidCommand`."""
    if answer is None:
        return ()
    if isinstance(answer, Command):
        return (answer,)
    if isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping):
        commands = [command for _, command in zip(range(MAX_COMMANDS + 1), answer, strict=False)]
        if len(commands) > MAX_COMMANDS:
            raise InvalidCommand(f"act returned more than {MAX_COMMANDS} commands at once")
        if all(isinstance(command, Command) for command in commands):
            return commands
    raise InvalidCommand(
        f"act returned {reprlib.repr(answer)}, not a Move, Jump, Stop or Respawn, or a list of them"
    )


def as_point(value: Any) -> Point:
    try:
        x, y, z = value
        if abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE and abs(z) <= MAX_COORDINATE:
            return float(x), float(y), float(z)
    except (TypeError, ValueError):
        pass
    raise InvalidCommand(f"a position is three finite numbers, not {reprlib.repr(value)}")


def _amount(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= MAX_COORDINATE:
        raise InvalidCommand(f"a jump's {name} is a number from 0 up, not {reprlib.repr(value)}")
    return float(value)
