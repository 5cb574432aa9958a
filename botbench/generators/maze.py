"""The maze level (thesis 4.5.1): floors of Kruskal mazes, joined by lifts, and items."""

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from botbench.core.errors import InputError
from botbench.core.level import Box, Level, Lift, NavGraph, Travel, Volume
from botbench.core.limits import MAX_FLOORS
from botbench.core.ranges import Ints
from botbench.core.sweep import Floats
from botbench.generators import VERSION
from botbench.generators.grid import (
    MAX_CELLS,
    CellGrid,
    Layout,
    check_cell_count,
    kruskal_layout,
    map_layout,
    merged_boxes,
    passage_edges,
)
from botbench.generators.parameters import MAX_COUNT, Count, DamageRate, ItemParameters, Share
from botbench.generators.placement import both_ways, place_items, place_starts, shuffled

POOL_DEPTH = 16
LIQUIDS: tuple[Literal["water", "acid", "lava"], ...] = ("water", "acid", "lava")

CellSide = Annotated[int, Field(ge=128, le=4096)]
CellCount = Annotated[int, Field(ge=1, le=100_000)]

CELLS_PER_LIFT = 100
PLATFORM_SIDE = 192
PLATFORM_THICKNESS = 16
LANE_CLEARANCE = 48
EXIT_GAP = 32
SMALLEST_LIFT_CELL = 256


class MazeParameters(ItemParameters):
    cell_breadth: CellSide = 576
    cell_width: CellSide = 576
    cell_height: CellSide = 256
    level_breadth: CellCount = 10
    level_width: CellCount = 10
    level_height: int = Field(1, ge=1, le=MAX_FLOORS)
    wall_height: int | None = Field(None, ge=1)
    wall_thickness: int = Field(64, ge=1, le=4096)
    connectivity: Share = 0.5
    one_way: Share = 0
    layout: Path | None = None
    num_player_starts: int = Field(1, ge=1, le=MAX_COUNT)
    num_health_packs: Count = 10
    num_pools: Count = 0
    damage_per_sec: DamageRate = 4
    acid_damage_per_sec: DamageRate = 10
    lava_damage_per_sec: DamageRate = 40

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        cells = self.level_breadth * self.level_width * self.level_height
        if not self.layout and cells > MAX_CELLS:
            raise ValueError(
                f"LevelBreadth x LevelWidth x LevelHeight makes {cells:,} cells, "
                f"more than the limit of {MAX_CELLS:,}"
            )
        if self.level_height > 1 and min(self.cell_breadth, self.cell_width) < SMALLEST_LIFT_CELL:
            raise ValueError(
                f"CellBreadth and CellWidth must be at least {SMALLEST_LIFT_CELL} to hold a lift"
            )
        return self


def maze_level(parameters: MazeParameters, seed: int) -> Level:
    # With a stream each, a change of OneWay or of a count leaves the walls where they are.
    wall_rng, edge_rng, object_rng = np.random.default_rng(seed).spawn(3)
    grid = CellGrid(parameters.cell_breadth, parameters.cell_width, parameters.wall_thickness)
    layouts = _layouts(parameters, wall_rng)
    storey = parameters.cell_height + parameters.wall_thickness
    floors = [float(storey * floor) for floor in range(len(layouts))]
    room = grid.room(layouts[0], floors[-1] + parameters.cell_height)
    centres = np.stack([grid.centres(layouts[0], z) for z in floors])
    shafts = Shafts(centres, grid, wall_rng)
    wall_height = min(parameters.wall_height or parameters.cell_height, parameters.cell_height)
    walls = [grid.walls(plan, z, z + wall_height) for plan, z in zip(layouts, floors, strict=True)]
    edges = [passage_edges(plan, parameters.one_way, edge_rng) for plan in layouts]
    for floor, floor_edges in enumerate(edges):
        floor_edges[:, :2] += floor * centres.shape[1]
    points = centres.reshape(-1, 3)
    free = _free_cells(len(points), shafts.cells, object_rng)
    return Level(
        kind="maze",
        generator_version=VERSION,
        seed=seed,
        parameters=parameters.stored(),
        room=room,
        solids=np.concatenate([*walls, *shafts.slabs(room, parameters.wall_thickness)]),
        floors=tuple(floors),
        lifts=shafts.lifts(),
        starts=place_starts(parameters.num_player_starts, free),
        items=place_items(parameters, free, points),
        volumes=_pools(parameters, points[list(islice(free, parameters.num_pools))], object_rng),
        lights=parameters.lights(points + np.array([0, 0, 0.75 * parameters.cell_height])),
        physics=parameters.physics(parameters.damage_per_sec),
        nav=NavGraph(
            points=np.concatenate([points, shafts.points, shafts.exits]),
            edges=np.concatenate([*edges, shafts.edges()]),
        ),
    )


def _layouts(parameters: MazeParameters, rng: np.random.Generator) -> list[Layout]:
    if parameters.layout:
        layout = map_layout(parameters.layout, rng)
        check_cell_count(len(layout.cells) * parameters.level_height)
        return [layout] * parameters.level_height
    size = parameters.level_breadth, parameters.level_width
    return [
        kruskal_layout(*size, parameters.connectivity, rng) for _ in range(parameters.level_height)
    ]


def _free_cells(count: int, taken: Ints, rng: np.random.Generator) -> Iterator[int]:
    free = np.delete(np.arange(count), taken)
    if not len(free):
        raise InputError("the lifts leave no cell for a player start; make the floors larger")
    return iter(free[shuffled(len(free), rng)].tolist())


def _pools(
    parameters: MazeParameters, centres: Floats, rng: np.random.Generator
) -> tuple[Volume, ...]:
    damage = (0, int(parameters.acid_damage_per_sec), int(parameters.lava_damage_per_sec))
    x, y = parameters.cell_breadth / 2, parameters.cell_width / 2
    boxes = np.tile(centres, 2) + np.array([-x, -y, 0, x, y, POOL_DEPTH])
    liquids = (rng.random(len(boxes)) * len(LIQUIDS)).astype(int)
    return tuple(
        Volume(liquid=LIQUIDS[liquid], damage=damage[liquid], boxes=box[None])
        for liquid, box in zip(liquids, boxes, strict=True)
    )


class Shafts:
    """The lifts, and the slabs that they pass through.

    A shaft stands in a corner of its cell, so the lanes to its neighbours stay on solid floor.
    `centres` is indexed by floor and cell. Each stop gets a nav point, after those of cells, and
    then an exit beside the platform: Pogamut's navigator gives up on one that lies far from it.
    """

    def __init__(self, centres: Floats, grid: CellGrid, rng: np.random.Generator) -> None:
        floor_count, cell_count, _ = centres.shape
        half_cell = np.array([grid.cell_breadth, grid.cell_width, 0]) / 2
        self._side = min(PLATFORM_SIDE, half_cell[:2].min() - LANE_CLEARANCE)
        self._floors = centres[:, 0, 2]
        self._first_node = floor_count * cell_count
        rises = _choose_rises(floor_count, cell_count, rng)
        arrives = np.roll(rises, 1, axis=1)
        cells, floors = np.nonzero(rises | arrives)
        self._is_bottom = ~arrives[cells, floors]
        self.cells = floors * cell_count + cells
        """The nav point at the centre of each stop's cell; shaft by shaft, from the bottom up."""
        diagonal = np.array([1, 1, 0])
        self.points = centres[floors, cells] - half_cell + diagonal * self._side / 2
        self.exits = self.points + diagonal * (self._side / 2 + EXIT_GAP)

    def lifts(self) -> tuple[Lift, ...]:
        bottoms = np.flatnonzero(self._is_bottom).tolist()
        half = self._side / 2
        boxes = np.tile(self.points, 2) - [half, half, PLATFORM_THICKNESS, -half, -half, 0]
        nodes = range(self._first_node, self._first_node + len(self.points))
        return tuple(
            Lift(platform=boxes[bottom].tolist(), nodes=tuple(nodes[bottom:end]))
            for bottom, end in pairwise([*bottoms, len(self.points)])
        )

    def edges(self) -> Ints:
        stops = self._first_node + np.arange(len(self.cells))
        upper = stops[~self._is_bottom]
        exits = stops + len(stops)
        steps = both_ways(np.column_stack([np.append(self.cells, exits), np.append(exits, stops)]))
        return np.concatenate([steps, both_ways(np.column_stack([upper - 1, upper]), Travel.LIFT)])

    def slabs(self, room: Box, thickness: float) -> list[Floats]:
        holes = self.points[~self._is_bottom]
        return [
            self._slab(room, holes[holes[:, 2] == z, :2], z - thickness, z)
            for z in self._floors[1:]
        ]

    def _slab(self, room: Box, holes: Floats, bottom: float, top: float) -> Floats:
        low, high = holes - self._side / 2, holes + self._side / 2
        xs, ys = (np.unique(axis) for axis in np.vstack([room[:2], room[3:5], low, high]).T)
        solid = np.ones((len(xs) - 1, len(ys) - 1), bool)
        solid[np.searchsorted(xs, low[:, 0]), np.searchsorted(ys, low[:, 1])] = False
        return merged_boxes(solid, xs, ys, bottom, top)


def _choose_rises(floor_count: int, cell_count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """By cell and floor: whether a lift goes up from there. Lifts on top of each other are one."""
    rises = np.zeros((cell_count, floor_count), bool)
    for floor in range(floor_count - 1):
        rises[shuffled(cell_count, rng)[: max(1, cell_count // CELLS_PER_LIFT)], floor] = True
    return rises
