"""The level model.

A level is one box-shaped room with solid boxes in it. Z points up, and every position is the
spot on the floor where something stands.
"""

from enum import IntEnum
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

from botbench.core.level_kinds import level_kind
from botbench.core.limits import MAX_COORDINATE, MAX_FLOORS, MAX_HEALTH
from botbench.core.rules import BODY_HEIGHT, BODY_RADIUS

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate, Coordinate, Coordinate]
Damage = Annotated[int, Field(ge=0, le=MAX_HEALTH)]
Team = Literal[0, 1]
"""0 is red and 1 is blue."""
ItemKind = Literal["health_pack", "mini_health_pack", "weapon", "ammo", "shield"]


def _table(columns: int, dtype: type) -> PlainValidator:
    """A NumPy table that pydantic can read from JSON."""

    def convert(rows: Any) -> NDArray[Any]:
        try:
            table = np.asarray(rows)
        except ValueError:
            raise ValueError(f"every row needs {columns} numbers") from None
        if table.shape == (0,):
            table = np.empty((0, columns), dtype)
        if table.dtype.kind not in "iuf" or table.shape[1:] != (columns,):
            raise ValueError(f"every row needs {columns} numbers")
        if not (np.abs(table) <= MAX_COORDINATE).all():
            raise ValueError(f"numbers must lie within {MAX_COORDINATE:,} of zero")
        converted: NDArray[Any] = np.ascontiguousarray(table, dtype)
        if (converted != table).any():
            raise ValueError("expected whole numbers")
        return converted

    return PlainValidator(convert)


_AS_LISTS = PlainSerializer(np.ndarray.tolist)

Points = Annotated[NDArray[np.float64], _table(3, np.float64), _AS_LISTS]
"""Rows of x, y, z."""
Boxes = Annotated[NDArray[np.float64], _table(6, np.float64), _AS_LISTS]
"""Rows of low x, y, z and high x, y, z."""
Links = Annotated[NDArray[np.int64], _table(3, np.int64), _AS_LISTS]
"""Rows of from, to and a `Travel` code."""


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __eq__(self, other: object) -> bool:
        """By content, since `==` on the NumPy tables gives no single answer."""
        return isinstance(other, type(self)) and self.model_dump() == other.model_dump()


class Travel(IntEnum):
    """How a nav edge is followed."""

    WALK = 0
    JUMP = 1
    LIFT = 2


class NavGraph(Part):
    points: Points
    edges: Links


class Volume(Part):
    """One body of liquid with one pain timer, however many boxes make up its shape."""

    liquid: Literal["water", "acid", "lava"]
    damage: Damage
    boxes: Boxes


class Item(Part):
    """`node` is the nav point at the item, or a short dry walk from it."""

    kind: ItemKind
    position: Point
    node: int
    variant: str = ""
    """Which weapon, ammunition or shield, by the game's class name, such as `LinkGun`."""


class Start(Part):
    node: int
    team: Team | None = None


class Flag(Part):
    node: int
    team: Team


class Lift(Part):
    """A platform that rises when stood on, waits, and returns.

    `platform` is its box at rest. `nodes` are the nav points in its shaft, one for each floor
    that it serves, from the bottom up; `Travel.LIFT` edges join them.
    """

    platform: Box
    nodes: tuple[int, ...] = Field(min_length=2)
    move_seconds: float = Field(default=1.0, gt=0)
    """From one floor to the next."""
    wait_seconds: float = Field(default=2.0, gt=0)


class Lights(Part):
    positions: Points
    hue: int = Field(default=0, ge=0, le=255)
    saturation: int = Field(default=255, ge=0, le=255)
    brightness: float = Field(default=64.0, ge=0)
    radius: float = Field(default=64.0, ge=0)


class Physics(Part):
    gravity: Point = (0.0, 0.0, -950.0)
    terminal_velocity: float = Field(default=2500.0, gt=0)
    ground_friction: float = Field(default=8.0, ge=0)
    drain: Damage = 0
    """Damage a second, everywhere."""

    @model_validator(mode="after")
    def _check_gravity(self) -> Self:
        """A fainter pull is lost in rounding, and the simulator would creep along a ceiling."""
        if 0 < abs(self.gravity[2]) < 1:
            raise ValueError("the vertical gravity must be 0, or at least 1 up or down")
        return self


class Certificate(Part):
    """What a solver found for the level's contracted detour problem."""

    solver: str
    status: str
    cost: int | None = None
    detours: int | None = None
    plan: list[Any] | None = None


class Level(Part):
    """A room with its walls, liquids, items, flags and nav graph, as `generate` makes it."""

    kind: str
    generator_version: int = 0
    seed: int = 0
    parameters: dict[str, bool | int | float | str | None] = {}
    room: Box
    solids: Boxes
    """Walls and the slabs of upper floors."""
    islands: Boxes = np.empty((0, 6))
    """Solid too, and counted when a bot stands on them."""
    floors: tuple[Coordinate, ...] = Field(default=(0.0,), min_length=1, max_length=MAX_FLOORS)
    """The height of each storey's floor, from the bottom up."""
    volumes: tuple[Volume, ...] = Field(default=(), fail_fast=True)
    lifts: tuple[Lift, ...] = Field(default=(), fail_fast=True)
    items: tuple[Item, ...] = Field(default=(), fail_fast=True)
    starts: tuple[Start, ...] = Field(min_length=1, fail_fast=True)
    flags: tuple[Flag, ...] = Field(default=(), fail_fast=True)
    lights: Lights
    physics: Physics = Physics()
    nav: NavGraph
    certificate: Certificate | None = None

    @property
    def medkits(self) -> int:
        """The number of health packs, or of vials in a level with flags that has none."""
        kinds = [item.kind for item in self.items]
        return kinds.count("health_pack") or kinds.count("mini_health_pack") * bool(self.flags)

    @field_validator("kind")
    @classmethod
    def _check_kind(cls, kind: str) -> str:
        level_kind(kind)
        return kind

    @model_validator(mode="after")
    def _check_nodes(self) -> Self:
        references = {
            "nav.edges": self.nav.edges[:, :2],
            "items": [[item.node] for item in self.items],
            "starts": [[start.node] for start in self.starts],
            "flags": [[flag.node] for flag in self.flags],
            "lifts": [[min(lift.nodes), max(lift.nodes)] for lift in self.lifts],
        }
        for name, rows in references.items():
            nodes = np.asarray(rows)
            for place in np.argwhere((nodes < 0) | (nodes >= len(self.nav.points)))[:1]:
                raise ValueError(f"{name}[{place[0]}]: there is no nav point {nodes[*place]}")
        for row in np.flatnonzero(~np.isin(self.nav.edges[:, 2], list(Travel)))[:1]:
            raise ValueError(f"nav.edges[{row}]: the way of travel must be 0, 1 or 2")
        return self

    @model_validator(mode="after")
    def _check_boxes(self) -> Self:
        tables = {"room": np.array([self.room]), "solids": self.solids, "islands": self.islands}
        tables |= {f"volumes[{i}].boxes": volume.boxes for i, volume in enumerate(self.volumes)}
        tables["lifts"] = np.array([lift.platform for lift in self.lifts]).reshape(-1, 6)
        for name, boxes in tables.items():
            for row in np.flatnonzero((boxes[:, :3] >= boxes[:, 3:]).any(axis=1))[:1]:
                raise ValueError(f"{name}[{row}]: the low corner must lie below the high one")
        if list(self.floors) != sorted(set(self.floors)):
            raise ValueError("floors: each must lie above the one before")
        return self

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        low, high = np.reshape(self.room, (2, 3))
        if (high - low < (2 * BODY_RADIUS, 2 * BODY_RADIUS, BODY_HEIGHT)).any():
            raise ValueError(
                f"room: too small for a bot, which is {2 * BODY_RADIUS:g} wide "
                f"and {BODY_HEIGHT:g} tall"
            )
        spots = np.reshape([item.position for item in self.items], (-1, 3))
        for name, places in {"nav.points": self.nav.points, "items": spots}.items():
            for row in np.flatnonzero(((places < low) | (places > high)).any(axis=1))[:1]:
                raise ValueError(f"{name}[{row}]: it lies outside the room")
        for row, lift in enumerate(self.lifts):
            if (np.diff(self.nav.points[list(lift.nodes), 2]) <= 0).any():
                raise ValueError(f"lifts[{row}]: each of its nodes must lie above the one before")
        return self

    @model_validator(mode="after")
    def _check_flags(self) -> Self:
        if sorted(flag.team for flag in self.flags) not in ([], [0, 1]):
            raise ValueError("flags: a level has no flags, or one for each team")
        return self
