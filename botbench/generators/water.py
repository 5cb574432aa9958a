"""The water level (thesis 4.5.3): a flooded corridor between two flags, with medkits in shafts.

Nav point 0 is the red flag and 1 the blue one. Then come the junctions, the shafts' islands and the
spare starts.
"""

from dataclasses import asdict, fields
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator
from pydantic.alias_generators import to_pascal

from botbench.core.errors import InputError
from botbench.core.level import Item, Level, NavGraph, Volume
from botbench.core.limits import MAX_COORDINATE
from botbench.core.sweep import Floats
from botbench.generators import VERSION
from botbench.generators.corridor import (
    ISLAND_BREADTH,
    MAX_SHAFTS,
    USUAL_WIDTH,
    Corridor,
    find_corridor,
)
from botbench.generators.parameters import CommonParameters, DamageRate
from botbench.generators.placement import both_ways, with_bases

WATER_DEPTH = 16
MAX_DETOURS = 32_768

_LANDING = 96
"""From the shore to a shaft's nav point."""
_STEP_BEYOND = 112
"""From there on to the medkits."""
_STEP_BEHIND = 96
"""From a flag back to the spare starts."""

Length = Annotated[int, Field(ge=16, le=100_000)]


class WaterParameters(CommonParameters):
    level_width: int = Field(USUAL_WIDTH, ge=128, le=16_384)
    level_height: int = Field(256, ge=128, le=16_384)
    corridor_length: Length = 768
    shaft_length: Length = 256
    damage_per_sec: DamageRate = 7
    num_shafts: int = Field(2, ge=0, le=MAX_SHAFTS)
    detours: int | None = Field(None, ge=0, le=MAX_DETOURS)
    forced: bool = False

    @model_validator(mode="after")
    def _check_forced(self) -> Self:
        if self.forced and self.detours is None:
            raise ValueError("Forced needs a number of Detours")
        return self


def water_level(parameters: WaterParameters, seed: int) -> Level:
    """The seed matters only where `Detours` leaves a choice."""
    corridor = _corridor(parameters, seed)
    if corridor.length > MAX_COORDINATE:
        raise InputError(
            f"the corridor would be {corridor.length:,} long, "
            f"more than the limit of {MAX_COORDINATE:,}"
        )
    nav, height = _nav_graph(corridor), parameters.level_height
    shore = corridor.level_width + corridor.shaft_length
    back_wall = shore + ISLAND_BREADTH
    return Level(
        kind="water",
        generator_version=VERSION,
        seed=seed,
        parameters=parameters.model_copy(update=asdict(corridor)).stored(),
        room=(0, 0, 0, corridor.length, back_wall, height),
        solids=_walls(corridor, back_wall, height),
        volumes=(_water(corridor, shore),),
        items=_medkits(corridor, nav.points),
        lights=parameters.lights(nav.points + np.array([0, 0, 0.75 * height])),
        physics=parameters.physics(),
        **with_bases(nav, (0, 1), _spare_starts(corridor)),
    )


def _corridor(parameters: WaterParameters, seed: int) -> Corridor:
    names = [field.name for field in fields(Corridor) if field.type is int]
    values, friction = (
        {name: int(getattr(parameters, name)) for name in names},
        parameters.ground_friction,
    )
    harmless = parameters.detours == 0 == parameters.damage_per_sec
    if parameters.detours is None or harmless:
        return Corridor(**values, ground_friction=friction)
    fixed = {name: value for name, value in values.items() if name in parameters.model_fields_set}
    if found := find_corridor(parameters.detours, parameters.forced, fixed, seed, friction):
        return found
    given = [f"{to_pascal(name)} = {value}" for name, value in fixed.items()]
    given += ["Forced"] * parameters.forced
    raise InputError(
        f"Detours = {parameters.detours}: found no such level with {', '.join(given)}; "
        "leave some of these out"
    )


def _shaft_centres(corridor: Corridor) -> Floats:
    first = ISLAND_BREADTH + corridor.corridor_length + corridor.level_width / 2
    return first + corridor.pitch * np.arange(corridor.num_shafts, dtype=np.float64)


def _rows(*columns: float | Floats) -> Floats:
    return np.column_stack(np.broadcast_arrays(*columns))


def _nav_graph(corridor: Corridor) -> NavGraph:
    width, centres = corridor.level_width, _shaft_centres(corridor)
    flags = np.array([ISLAND_BREADTH / 2, corridor.length - ISLAND_BREADTH / 2])
    points = [
        _rows(flags, width / 2, 0),
        _rows(centres, width - corridor.mouth_gap, 0),
        _rows(centres, width + corridor.shaft_length + _LANDING, 0),
    ]
    junctions = 2 + np.arange(len(centres))
    along = np.concatenate([[0], junctions, [1]])
    links = [
        np.column_stack([along[:-1], along[1:]]),
        np.column_stack([junctions, junctions + len(centres)]),
    ]
    return NavGraph(points=np.vstack(points), edges=both_ways(np.vstack(links)))


def _walls(corridor: Corridor, back_wall: int, height: int) -> Floats:
    """The rock beside and between the shafts."""
    centres, half = _shaft_centres(corridor), corridor.level_width / 2
    wests, easts = np.append(0, centres + half), np.append(centres - half, corridor.length)
    return _rows(wests, corridor.level_width, 0, easts, back_wall, height)


def _water(corridor: Corridor, shore: int) -> Volume:
    """One box, which runs on through the rock, so that the game too keeps one pain timer."""
    box = [ISLAND_BREADTH, 0, 0, corridor.length - ISLAND_BREADTH, shore, WATER_DEPTH]
    return Volume(liquid="water", damage=corridor.damage_per_sec, boxes=np.array([box]))


def _aside(corridor: Corridor) -> float:
    """How far from the centre line two things stand side by side, clear of the walls."""
    return min(96, corridor.level_width / 2 - 32)


def _spare_starts(corridor: Corridor) -> Floats:
    sides = np.array([-1, 1]) * _aside(corridor)
    return np.array([_rows(-_STEP_BEHIND, sides, 0), _rows(_STEP_BEHIND, sides, 0)])


def _medkits(corridor: Corridor, points: Floats) -> tuple[Item, ...]:
    """Out of reach from the nav point, and from the way to the other one."""
    first, aside = 2 + corridor.num_shafts, _aside(corridor)
    return tuple(
        Item(kind="health_pack", position=(x + side, y + _STEP_BEYOND, z), node=node)
        for node, (x, y, z) in enumerate(points[first:].tolist(), first)
        for side in (-aside, aside)
    )
