"""A level from above, as rectangles and markers in the order of painting.

Pictures, replays and Gymnasium frames all start here. As in the game's editor, y points down.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from botbench.core.level import Level
from botbench.core.rules import BODY_HEIGHT, STEP_HEIGHT


class Style(NamedTuple):
    label: str
    colour: str
    marker: str = "s"
    """In Matplotlib's notation."""


PALETTE = {
    "floor": Style("floor", "#f4f1ea"),
    "water": Style("water", "#a5d3f0"),
    "acid": Style("acid", "#c5e063"),
    "lava": Style("lava", "#f2894b"),
    "island": Style("island", "#f4f1ea"),
    "lift": Style("lift", "#f2c230"),
    "wall": Style("wall", "#414b5a"),
    "start": Style("start", "#1d2430", "o"),
    "health_pack": Style("medkit", "#14934a", "P"),
    "mini_health_pack": Style("health vial", "#2aa7b8", "p"),
    "weapon": Style("weapon", "#8a5a2b", "^"),
    "ammo": Style("ammunition", "#b89466", "v"),
    "shield": Style("shield", "#c79a00", "D"),
    "red_flag": Style("red flag", "#d62f2f", "*"),
    "blue_flag": Style("blue flag", "#2456d6", "*"),
}
NAMES = tuple(PALETTE)
"""A pixel of `rasterise` holds an index into these."""
COLOURS = np.array([list(bytes.fromhex(style.colour[1:])) for style in PALETTE.values()], np.uint8)


@dataclass(frozen=True, eq=False)
class Floor:
    """The keys are those of `PALETTE`. What the floor lacks is left out."""

    z: float
    areas: dict[str, NDArray[np.float64]]
    """Rows of low x, low y, high x and high y."""
    markers: dict[str, NDArray[np.float64]]
    """Rows of x and y."""


def floor_of(level: Level, heights: ArrayLike) -> NDArray[np.int64]:
    """The index of the floor on which each height lies."""
    return np.searchsorted(level.floors[1:], np.asarray(heights) + STEP_HEIGHT, side="right")


def top_view(level: Level) -> list[Floor]:
    boxes, spots = _boxes(level), _spots(level)
    floors = []
    for index, z in enumerate(level.floors):
        areas = {name: _footprints(table, z) for name, table in boxes.items()}
        markers = {name: at[floor_of(level, at[:, 2]) == index, :2] for name, at in spots.items()}
        floors.append(Floor(z, _present(areas), _present(markers)))
    return floors


def rasterise(
    areas: dict[str, NDArray[np.float64]],
    corner: NDArray[np.float64],
    pixel: float,
    size: tuple[int, int],
) -> NDArray[np.uint8]:
    """`size` is columns and rows. An area takes every pixel that it touches, so none is lost."""
    image = np.full(size[::-1], NAMES.index("wall"), np.uint8)
    for name, rectangles in areas.items():
        low = np.floor((rectangles[:, :2] - corner) / pixel).clip(0, size)
        high = np.ceil((rectangles[:, 2:] - corner) / pixel).clip(0, size)
        shown = np.hstack([low, high])[(low < high).all(axis=1)].astype(int)
        code = NAMES.index(name)
        for left, top, right, bottom in shown.tolist():
            image[top:bottom, left:right] = code
    return image


def _boxes(level: Level) -> dict[str, NDArray[np.float64]]:
    parts: dict[str, list[ArrayLike]] = defaultdict(list)
    parts["floor"].append(level.room)
    for volume in level.volumes:
        parts[volume.liquid].append(volume.boxes)
    parts["island"].append(level.islands)
    for lift in level.lifts:
        top = level.nav.points[lift.nodes[-1], 2] + BODY_HEIGHT
        parts["lift"].append([*lift.platform[:2], lift.platform[5], *lift.platform[3:5], top])
    parts["wall"].append(level.solids)
    return {name: np.vstack(tables) for name, tables in parts.items()}


def _spots(level: Level) -> dict[str, NDArray[np.float64]]:
    spots: dict[str, list[ArrayLike]] = defaultdict(list)
    spots["start"] += [level.nav.points[start.node] for start in level.starts]
    for item in level.items:
        spots[item.kind].append(item.position)
    for flag in level.flags:
        spots[("red_flag", "blue_flag")[flag.team]].append(level.nav.points[flag.node])
    return {name: np.array(positions) for name, positions in spots.items()}


def _footprints(boxes: NDArray[np.float64], z: float) -> NDArray[np.float64]:
    """Of the boxes that a body standing at that height could touch."""
    return boxes[(boxes[:, 2] < z + BODY_HEIGHT) & (boxes[:, 5] > z)][:, [0, 1, 3, 4]]


def _present(tables: dict[str, NDArray[np.float64]]) -> dict[str, NDArray[np.float64]]:
    return {name: tables[name] for name in PALETTE if len(tables.get(name, ()))}
