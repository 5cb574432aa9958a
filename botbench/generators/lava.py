"""The lava level (thesis 4.5.2): islands to jump between, under a gravity that no bot is told."""

import math
from collections import defaultdict
from itertools import product
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from botbench.core.level import Level, NavGraph, Travel, Volume
from botbench.core.ranges import Ints
from botbench.core.rules import BODY_HEIGHT, BODY_RADIUS
from botbench.core.sweep import Floats
from botbench.generators import VERSION
from botbench.generators.parameters import MAX_COUNT, DamageRate, ItemParameters
from botbench.generators.placement import both_ways, place_items, place_starts, shuffled

MAX_ISLANDS = 20_000
MAX_MISSES = 50
LAVA_DEPTH = 0.75
"""As a share of an island's height."""
PACKING = 0.7
"""Random placement jams at this many points for each square of the minimum distance."""
LINK_SPAN = 3
"""Nav edges join islands up to this many minimum distances apart."""
LIGHT_SPACING = 512
MAX_LIGHTS_IN_A_ROW = 200

Length = Annotated[int, Field(ge=1, le=100_000_000)]
RoomSide = Annotated[int, Field(ge=int(2 * BODY_RADIUS), le=100_000_000)]


class LavaParameters(ItemParameters):
    gravity_z: float = Field(-5000, ge=-50_000, le=-1)
    block_breadth: Length = 150
    block_width: Length = 150
    block_height: Length = 128
    level_breadth: RoomSide = 2048
    level_width: RoomSide = 2048
    level_height: Length = 1024
    minimum_distance: float = Field(216, gt=0)
    num_player_starts: int = Field(1, ge=1, le=MAX_COUNT)
    damage_per_sec: DamageRate = 0
    lava_damage_per_sec: DamageRate = 40

    @property
    def span(self) -> tuple[int, int]:
        """The size of the rectangle in which the islands' centres lie."""
        return self.level_breadth - self.block_breadth, self.level_width - self.block_width

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if min(self.span) < 0:
            raise ValueError("BlockBreadth x BlockWidth does not fit in LevelBreadth x LevelWidth")
        if self.level_height <= self.block_height + BODY_HEIGHT:
            raise ValueError(
                f"LevelHeight must exceed BlockHeight by more than {BODY_HEIGHT:g}, a bot's height"
            )
        islands = PACKING * math.prod(side / self.minimum_distance + 1 for side in self.span)
        if islands > MAX_ISLANDS:
            raise ValueError(
                f"MinimumDistance = {self.minimum_distance:g} leaves room for about {islands:,.0f} "
                f"islands, more than the limit of {MAX_ISLANDS:,}; raise it, or shrink the level"
            )
        return self


def lava_level(parameters: LavaParameters, seed: int) -> Level:
    island_rng, object_rng = np.random.default_rng(seed).spawn(2)
    breadth, width, top = parameters.level_breadth, parameters.level_width, parameters.block_height
    corners = _scatter(parameters.span, parameters.minimum_distance, island_rng)
    block = np.array([parameters.block_breadth, parameters.block_width, top])
    low = np.column_stack([corners, np.zeros(len(corners))])
    points = low + block * [0.5, 0.5, 1]
    free = iter(shuffled(len(points), object_rng).tolist())
    lava = np.array([[0, 0, 0, breadth, width, LAVA_DEPTH * top]])
    return Level(
        kind="lava",
        generator_version=VERSION,
        seed=seed,
        parameters=parameters.stored(),
        room=(0, 0, 0, breadth, width, parameters.level_height),
        solids=np.empty((0, 6)),
        islands=np.hstack([low, low + block]),
        volumes=(Volume(liquid="lava", damage=int(parameters.lava_damage_per_sec), boxes=lava),),
        starts=place_starts(parameters.num_player_starts, free),
        items=place_items(parameters, free, points),
        lights=parameters.lights(_light_grid(breadth, width, (top + parameters.level_height) / 2)),
        physics=parameters.physics(parameters.damage_per_sec),
        nav=NavGraph(points=points, edges=_jumps(points, parameters.minimum_distance)),
    )


def _scatter(span: tuple[int, int], distance: float, rng: np.random.Generator) -> Ints:
    """Try random spots until `MAX_MISSES` in a row lie too near to an earlier one."""
    spots: list[tuple[int, int]] = []
    near_square: defaultdict[tuple[float, float], list[tuple[int, int]]] = defaultdict(list)
    misses = 0
    while misses < MAX_MISSES:
        spot = round(rng.random() * span[0]), round(rng.random() * span[1])
        x, y = spot[0] // distance, spot[1] // distance
        if any(math.dist(spot, other) < distance for other in near_square[x, y]):
            misses += 1
            continue
        misses = 0
        spots.append(spot)
        for square in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
            near_square[square].append(spot)
    return np.array(spots)


def _jumps(points: Floats, minimum_distance: float) -> Ints:
    """Jumps worth a try. They follow from the spacing alone, so they give no gravity away."""
    from scipy.spatial import KDTree

    pairs = KDTree(points).query_pairs(LINK_SPAN * minimum_distance, output_type="ndarray")
    return both_ways(pairs[np.lexsort(pairs.T)], Travel.JUMP)


def _light_grid(breadth: int, width: int, z: float) -> list[tuple[float, ...]]:
    def row(length: int) -> list[float]:
        count = min(math.ceil(length / LIGHT_SPACING), MAX_LIGHTS_IN_A_ROW)
        return [(light + 0.5) * length / count for light in range(count)]

    return list(product(row(breadth), row(width), [z]))
