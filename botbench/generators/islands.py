"""Islands in open water, with a medkit or a vial on each: the marsh and the moat.

Nav point 0 is on the red flag's island, at the west end. Point 1 is on the island at the east end,
which holds the blue flag of a marsh and is the bank of a moat. The other islands follow.
"""

import math
from bisect import bisect_left
from functools import cache, partial
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field
from scipy.spatial import KDTree

from botbench.adapters.detours import detour_task
from botbench.core import rules
from botbench.core.check import check_plan
from botbench.core.detour import DetourProblem
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.level import Box, Certificate, Item, ItemKind, Level, NavGraph, Physics, Volume
from botbench.core.limits import MAX_HEALTH
from botbench.core.survey import known_map
from botbench.core.sweep import Floats, contacts
from botbench.generators import VERSION
from botbench.generators.gathering import follow, healthiest_walk, richest_walk
from botbench.generators.grid import merged_boxes
from botbench.generators.parameters import CommonParameters, Slack
from botbench.generators.placement import both_ways, one_way, shuffled, with_bases
from botbench.generators.water import WATER_DEPTH

ISLAND_SIDE = 256
ROOM_HEIGHT = 512
LINK_SPAN = 3.2
"""Nav edges join islands up to this many spacings apart."""
MIN_SPACING, MAX_SPACING = 800, 100_000
MARSH_ASPECT, MARSH_SCATTERS = 4, 6
MOAT_SPACING = 1800
"""In water of 1 damage a second, a vial then heals about twice what the way to it costs."""
MOAT_BREADTH = 192

_WEST, _EAST = 0, 1
_SPOTS = 16
"""An island lies on one of this many places along each side of its cell."""
_CLEARANCE = 64
"""A nav edge keeps this far from every other island, since touching one would cost a fresh hit."""
_LEDGE_HEIGHT, _STAIRS, _STAIR_TREAD = 192, 6, 64
_SPARE_STARTS = np.array([[(-64, -56, 0), (-64, 56, 0)], [(64, -56, 0), (64, 56, 0)]], np.float64)

Hazard = Annotated[float, Field(ge=1, le=MAX_HEALTH), AfterValidator(int)]


class MarshParameters(CommonParameters):
    num_health_packs: int = Field(20, ge=0, le=5120)
    spacing: int | None = Field(None, ge=MIN_SPACING, le=MAX_SPACING)
    damage_per_sec: Hazard = 2
    slack: Slack = 0


class MoatParameters(CommonParameters):
    num_mini_health_packs: int = Field(24, ge=0, le=1024)
    spacing: int | None = Field(None, ge=MIN_SPACING, le=MAX_SPACING)
    damage_per_sec: Hazard = 1
    moat_damage: int | None = Field(None, ge=1, le=rules.SUPER_HEALTH)
    slack: Slack = 0.05


def marsh_level(parameters: MarshParameters, seed: int) -> Level:
    """The islands lie as far apart as they can while the search still finds a plan.

    Of several scatters, the one that can be stretched the furthest is kept. In the others a single
    gap tends to set the scale, and leaves the rest of the way easy.
    """

    def build(scatter: _Scatter, spacing: int) -> Level:
        level = _level("marsh", parameters, seed, scatter.open_water(spacing), "health_pack")
        problem = _problem(level)
        there, health = healthiest_walk(problem, _WEST, _EAST, problem.health)
        back, _ = healthiest_walk(problem, _EAST, _WEST, health)
        return _certified(level, problem, there + back[1:])

    def is_too_wide(scatter: _Scatter, spacing: int) -> bool:
        return build(scatter, spacing).certificate is None

    rng, count = np.random.default_rng(seed), parameters.num_health_packs
    scatters = [_Scatter(count, MARSH_ASPECT, rng, ends_at=0.5) for _ in range(MARSH_SCATTERS)]
    kept, widest, wider = scatters[0], MIN_SPACING, _spacings(MIN_SPACING, MAX_SPACING, 256)
    for scatter in scatters:
        while wider and not is_too_wide(scatter, wider[0]):
            last = bisect_left(wider[1:], True, key=partial(is_too_wide, scatter))
            kept, widest = scatter, wider[last]
            wider = _spacings(widest, min(widest * 9 // 7, MAX_SPACING), 256)[1:]
    widest = parameters.spacing or widest
    level = build(kept, max(round(widest / (1 + parameters.slack)), MIN_SPACING))
    if not level.certificate and not is_too_wide(kept, widest):
        level = build(kept, widest)  # The search is not exhaustive, so a tiny slack can defeat it.
    if not level.certificate and parameters.spacing is None:
        raise InputError(
            f"DamagePerSec = {parameters.damage_per_sec:g}: "
            "found no plan even with the islands at their closest"
        )
    return _recording(level, Spacing=widest)


def moat_level(parameters: MoatParameters, seed: int) -> Level:
    """Without slack, the moat leaves 1 health to a bot that gathers as well as the search."""
    scatter = _Scatter(parameters.num_mini_health_packs, 1, np.random.default_rng(seed), ends_at=0)

    def build(spacing: int, damage: int) -> Level:
        ground = _with_moat(scatter.open_water(spacing), damage, parameters.gravity_z)
        return _level("moat", parameters, seed, ground, "mini_health_pack")

    @cache
    def gather(spacing: int) -> tuple[list[int], list[int]]:
        """A walk to the bank, and the health along it."""
        problem = _problem(build(spacing, rules.SUPER_HEALTH))  # So that no walk takes the lane.
        walk = richest_walk(problem, _WEST, _EAST, seed)
        return walk, follow(problem, walk)[1]

    spacing = parameters.spacing
    if spacing is None:
        # Where health is easily filled, the order does not matter, so many vials lie further apart.
        usual = max(MOAT_SPACING // int(parameters.damage_per_sec), MIN_SPACING)
        spacings = _spacings(usual, 2 * usual, 40)
        wide = bisect_left(spacings, True, key=lambda s: rules.SUPER_HEALTH not in gather(s)[1])
        spacing = max(spacings[max(wide - 1, 0) : wide + 1], key=lambda s: gather(s)[1][-1])
    walk, healths = gather(spacing)
    harshest = parameters.moat_damage or max(healths[-1] - 1, 1)
    level = build(spacing, math.floor(harshest / (1 + parameters.slack)))
    problem = _problem(level)
    way_home, _ = healthiest_walk(problem, problem.flag, _WEST, 1)
    level = _certified(level, problem, walk + way_home)
    if not level.certificate and parameters.moat_damage is None:
        raise InputError("found no way to the moat alive; lower DamagePerSec or Spacing")
    return _recording(level, Spacing=spacing, MoatDamage=harshest)


def _spacings(first: int, last: int, share: int) -> list[int]:
    """Each is wider than the one before by one part in `share`."""
    spacings = [first]
    while (wider := spacings[-1] + spacings[-1] // share) <= last:
        spacings.append(wider)
    return spacings


class _Ground(NamedTuple):
    room: Box
    water: Floats
    nav: NavGraph
    medkits: int
    flag: int = _EAST
    solids: Floats = np.empty((0, 6))
    moat: tuple[Volume, ...] = ()


class _Scatter:
    """Islands in a quarter of the cells of a grid, at no scale. A cell is half a spacing wide.

    The two ends get a column each, and lie `ends_at` of the way along y.
    """

    def __init__(self, count: int, aspect: int, rng: np.random.Generator, ends_at: float) -> None:
        rows = max(1, round(math.sqrt(4 * count / aspect)))
        columns, row = max(1, round(4 * count / rows)), int(rows * ends_at)
        taken = rows + np.sort(shuffled(columns * rows, rng)[:count])
        self._cells = np.vstack(
            [(0, row), (columns + 1, row), np.transpose(np.divmod(taken, rows))]
        )
        self._spots = np.floor(rng.random(self._cells.shape) * _SPOTS) / (_SPOTS - 1)
        self._spots[:2] = 0
        self._empty = np.ones((columns + 2, rows), bool)
        self._empty[*self._cells.T] = False
        pairs = KDTree(self._cells + self._spots).query_pairs(2 * LINK_SPAN, output_type="ndarray")
        self._pairs = pairs[np.lexsort(pairs.T)]

    def open_water(self, spacing: int) -> _Ground:
        side = spacing // 2
        low = self._cells * side + np.floor(self._spots * (side - ISLAND_SIDE - _CLEARANCE))
        points = np.pad(low + ISLAND_SIDE / 2, ((0, 0), (0, 1)))
        reach = ISLAND_SIDE / 2 + _CLEARANCE
        surroundings = np.hstack([points - reach, points + reach])
        touches, *_ = contacts(points[self._pairs[:, 0]], points[self._pairs[:, 1]], surroundings)
        links = self._pairs[np.bincount(touches, minlength=len(self._pairs)) == 2]
        xs, ys = (side * np.arange(count + 1.0) for count in self._empty.shape)
        water = [merged_boxes(self._empty, xs, ys, 0, WATER_DEPTH), self._shores(side, low)]
        nav = NavGraph(points=points, edges=both_ways(links))
        room = (0, 0, 0, xs[-1], ys[-1], ROOM_HEIGHT)
        return _Ground(room, np.vstack(water), nav, medkits=len(points) - 2)

    def _shores(self, side: int, low: Floats) -> Floats:
        """The water that shares a cell with an island, on each side of it."""
        (x0, y0), (x1, y1) = (self._cells * side).T, low.T
        x2, y2, x3, y3 = x1 + ISLAND_SIDE, y1 + ISLAND_SIDE, x0 + side, y0 + side
        sides = np.hstack(
            [(x0, y0, x1, y3), (x2, y0, x3, y3), (x1, y0, x2, y1), (x1, y2, x2, y3)]
        ).T
        return np.insert(
            sides[(sides[:, :2] < sides[:, 2:]).all(axis=1)], [2, 4], [0, WATER_DEPTH], 1
        )


def _with_moat(ground: _Ground, damage: int, gravity: float) -> _Ground:
    """Add a dry lane behind the wall at y = 0. The moat leads into it, and a door out of it.

    The moat is as high as the room and too narrow for a second hit. The lane runs from the blue
    flag up a flight of stairs and over a ledge, which is too high for a jump from the other side.
    """
    half, east_wall = ISLAND_SIDE / 2, ground.room[3]
    home, bank = ground.nav.points[[_WEST, _EAST], 0]
    near, middle, far = -MOAT_BREADTH - half * np.arange(3)
    ledge = home + 4 * half
    height = _LEDGE_HEIGHT * min(1, Physics().gravity[2] / gravity)  # Or the fall would hurt.
    solids: list[tuple[float, ...]] = [
        (home + half, near, 0, bank - half, 0, ROOM_HEIGHT),
        (bank + half, near, 0, east_wall, 0, ROOM_HEIGHT),
    ]
    for stair in range(_STAIRS):
        west, top = ledge + stair * _STAIR_TREAD, height * (1 - stair / _STAIRS)
        solids.append((west, far, 0, west + _STAIR_TREAD, near, top))
    moat = np.array([(bank - half, near, 0, bank + half, 0, ROOM_HEIGHT)])
    lane = [(bank, middle, 0), (ledge + _STAIR_TREAD / 2, middle, height), (home, middle, 0)]
    flag = len(ground.nav.points)
    links = np.array(list(pairwise([_EAST, *range(flag, flag + len(lane)), _WEST])))
    return ground._replace(
        room=(0, far, *ground.room[2:]),
        nav=NavGraph(
            points=np.vstack([ground.nav.points, lane]),
            edges=np.vstack([ground.nav.edges, one_way(links)]),
        ),
        flag=flag,
        solids=np.array(solids),
        moat=(Volume(liquid="acid", damage=damage, boxes=moat),),
    )


def _level(
    kind: str,
    parameters: MarshParameters | MoatParameters,
    seed: int,
    ground: _Ground,
    medkit: ItemKind,
) -> Level:
    points = ground.nav.points
    water = Volume(liquid="water", damage=int(parameters.damage_per_sec), boxes=ground.water)
    return Level(
        kind=kind,
        generator_version=VERSION,
        seed=seed,
        parameters=parameters.stored(),
        room=ground.room,
        solids=ground.solids,
        volumes=(water, *ground.moat),
        items=tuple(
            Item(kind=medkit, position=points[node].tolist(), node=node)
            for node in range(2, 2 + ground.medkits)
        ),
        lights=parameters.lights(points * (1, 1, 0) + (0, 0, 0.75 * ROOM_HEIGHT)),
        physics=parameters.physics(),
        **with_bases(ground.nav, (_WEST, ground.flag), _SPARE_STARTS),
    )


def _problem(level: Level) -> DetourProblem:
    """The two ends keep their numbers in it."""
    return detour_task(known_map(level)).problem


def _certified(level: Level, problem: DetourProblem, walk: list[int]) -> Level:
    """With the walk as its certificate, if that is a plan."""
    plan, _ = follow(problem, walk)
    try:
        priced = check_plan(problem, plan)
    except IllegalPlan:
        return level
    certificate = Certificate(
        solver="generator",
        status="feasible",
        cost=int(priced.cost),
        detours=priced.detours,
        plan=plan,
    )
    return level.model_copy(update={"certificate": certificate})


def _recording(level: Level, **calibrated: int) -> Level:
    return level.model_copy(update={"parameters": level.parameters | calibrated})
