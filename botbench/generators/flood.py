"""The flood level: a flooded maze with two flags far apart, and medkits on dry cells."""

import math
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from botbench.adapters.certificate import harshest_hazard
from botbench.core.errors import InputError
from botbench.core.level import Item, Level, NavGraph, Volume
from botbench.core.ranges import Ints
from botbench.core.sweep import Floats
from botbench.generators import VERSION
from botbench.generators.grid import CellGrid, Layout, kruskal_layout, map_layout, merged_boxes
from botbench.generators.parameters import CommonParameters, DamageRate, Share, Slack
from botbench.generators.placement import both_ways, shuffled, with_bases
from botbench.generators.water import WATER_DEPTH

CELLS_PER_MEDKIT = 8
USUAL_MEDKITS = 20
MAX_MEDKITS = 20_000
SMALLEST_CELL = 256

_ASIDE = 96
"""Medkits and spare starts lie this far off both lanes through their cell, out of reach."""
_SPARE_STARTS = np.array([[(-_ASIDE, -_ASIDE, 0), (-_ASIDE, _ASIDE, 0)]] * 2, np.float64)

CellSide = Annotated[int, Field(ge=SMALLEST_CELL, le=4096)]


class FloodParameters(CommonParameters):
    cell_breadth: CellSide = 576
    cell_width: CellSide = 576
    cell_height: int = Field(256, ge=128, le=4096)
    wall_thickness: int = Field(64, ge=1, le=4096)
    level_breadth: int | None = Field(None, ge=1, le=100_000)
    level_width: int | None = Field(None, ge=1, le=100_000)
    connectivity: Share = 0.1
    layout: Path | None = None
    num_health_packs: int | None = Field(None, ge=0, le=MAX_MEDKITS)
    damage_per_sec: DamageRate | None = None
    slack: Slack = 0


def flood_level(parameters: FloodParameters, seed: int) -> Level:
    wall_rng, medkit_rng = np.random.default_rng(seed).spawn(2)
    layout = _layout(parameters, wall_rng)
    flags = _far_apart(layout)
    medkits = _medkit_cells(parameters, layout, flags, medkit_rng)
    settled = {"num_health_packs": len(medkits)}
    if not parameters.layout:
        settled["level_breadth"], settled["level_width"] = layout.open.shape

    def level(hazard: float, slack: float) -> Level:
        chosen = parameters.model_copy(update=settled | {"damage_per_sec": hazard, "slack": slack})
        return _build(chosen, seed, layout, flags, medkits)

    hazard = parameters.damage_per_sec
    return level(harshest_hazard(level(1, 0.0)) if hazard is None else hazard, parameters.slack)


def _eased(parameters: FloodParameters) -> tuple[CellGrid, int]:
    """The cells and the hazard after slack.

    A hazard is a small whole number and so too coarse a step. The cells shrink first, and the
    hazard falls only once they are as small as they can be.
    """
    wall, factor = parameters.wall_thickness, 1 + parameters.slack
    sides = parameters.cell_breadth, parameters.cell_width
    shrunk = min(factor, (min(sides) + wall) / (SMALLEST_CELL + wall))
    breadth, width = (round((side + wall) / shrunk) - wall for side in sides)
    hazard = math.ceil((parameters.damage_per_sec or 0) * (shrunk / factor))
    return CellGrid(breadth, width, wall), hazard


def _layout(parameters: FloodParameters, rng: np.random.Generator) -> Layout:
    """A side that is not given follows from the number of medkits."""
    if parameters.layout:
        return map_layout(parameters.layout, rng)
    medkits = parameters.num_health_packs
    cells = CELLS_PER_MEDKIT * (USUAL_MEDKITS if medkits is None else max(medkits, 1))
    breadth, width = parameters.level_breadth, parameters.level_width
    breadth = breadth or math.ceil(cells / width if width else math.sqrt(cells))
    width = width or max(1, round(cells / breadth))
    return kruskal_layout(breadth, width, parameters.connectivity, rng)


def _far_apart(layout: Layout) -> tuple[int, int]:
    """The cell farthest from the first, and the cell farthest from that."""
    count = len(layout.cells)
    if count < 2:
        raise InputError("a flood level needs two cells for its flags")
    ends = tuple(layout.passages.T.astype(np.int32))
    graph = csr_array((np.ones(len(layout.passages)), ends), shape=(count, count))

    def farthest(cell: int) -> int:
        return int(breadth_first_order(graph, cell, directed=False, return_predecessors=False)[-1])

    red = farthest(0)
    return red, farthest(red)


def _medkit_cells(
    parameters: FloodParameters, layout: Layout, flags: tuple[int, int], rng: np.random.Generator
) -> Ints:
    free = np.delete(np.arange(len(layout.cells)), flags)
    count = parameters.num_health_packs
    if count is None:
        count = min(round(len(layout.cells) / CELLS_PER_MEDKIT), MAX_MEDKITS)
    if count > len(free):
        raise InputError(f"NumHealthPacks = {count}: the level has room for {len(free):,} medkits")
    return np.sort(free[shuffled(len(free), rng)[:count]])


def _build(
    parameters: FloodParameters, seed: int, layout: Layout, flags: tuple[int, int], medkits: Ints
) -> Level:
    grid, hazard = _eased(parameters)
    height, centres = parameters.cell_height, grid.centres(layout)
    nav = NavGraph(points=centres, edges=both_ways(layout.passages))
    water = _water_boxes(grid, layout, np.append(medkits, flags), height)
    spots = centres[medkits] + np.array([_ASIDE, _ASIDE, 0])
    return Level(
        kind="flood",
        generator_version=VERSION,
        seed=seed,
        parameters=parameters.stored(),
        room=grid.room(layout, height),
        solids=grid.walls(layout, 0, height),
        volumes=(Volume(liquid="water", damage=hazard, boxes=water),),
        items=tuple(
            Item(kind="health_pack", position=spot, node=node)
            for node, spot in zip(medkits.tolist(), spots.tolist(), strict=True)
        ),
        lights=parameters.lights(grid.centres(layout, 0.75 * height)),
        physics=parameters.physics(),
        **with_bases(nav, flags, _SPARE_STARTS),
    )


def _water_boxes(grid: CellGrid, layout: Layout, dry_cells: Ints, height: int) -> Floats:
    """The shore of a dry cell runs along the middle of its walls."""
    wet = np.ones(layout.open.shape, bool)
    wet[*layout.cells[dry_cells].T] = False
    room = grid.room(layout, height)
    xs, ys = (
        np.clip(np.arange(wet.shape[axis] + 1) * grid.pitch[axis], room[axis], room[axis + 3])
        for axis in (0, 1)
    )
    return merged_boxes(wet, xs, ys, 0, WATER_DEPTH)
