"""The outer faces of boxes, wound as UnrealEd winds them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.generators.grid import merged_boxes
from botbench.ut2004.t3d.template import Values

MAX_GRID_CELLS = 50_000_000
_X, _Y, _Z = np.eye(3)
_TEXTURE_AXES = {
    (0, -1): (_Y, -_Z), (0, 1): (-_Y, -_Z),
    (1, -1): (-_X, -_Z), (1, 1): (_X, -_Z),
    (2, -1): (_X, -_Y), (2, 1): (_X, _Y),
}  # fmt: skip


class Face(NamedTuple):
    """A rectangle that looks along `axis`, in the direction of `sign`."""

    axis: int
    sign: int
    level: float
    across: tuple[float, float]
    """Its extent on the next axis after `axis`, counting round from z to x."""
    along: tuple[float, float]


def box_faces(size: Sequence[float]) -> list[Face]:
    """The faces of a box around the origin."""
    spans = [(-length / 2, length / 2) for length in size]
    return [
        Face(axis, sign, sign * size[axis] / 2, spans[(axis + 1) % 3], spans[(axis + 2) % 3])
        for axis, sign in _TEXTURE_AXES
    ]


def union_faces(boxes: NDArray[np.float64]) -> list[Face]:
    """The outside of boxes taken as one body, measured from the middle of the first.

    The boxes' own coordinates cut space into a grid whose cells are wholly in or out. A face lies
    wherever a cell inside meets one outside.
    """
    if len(boxes) == 1:
        return box_faces((boxes[0, 3:] - boxes[0, :3]).tolist())
    cuts = [np.unique(boxes[:, [axis, axis + 3]]) for axis in range(3)]
    middle = (boxes[0, :3] + boxes[0, 3:]) / 2
    if np.prod([float(len(cut)) for cut in cuts]) > MAX_GRID_CELLS:
        raise InputError("a volume's shape is too intricate to export")
    inside = np.zeros([len(cut) - 1 for cut in cuts], np.int8)
    corners = np.column_stack([np.searchsorted(cuts[i % 3], boxes[:, i]) for i in range(6)])
    for x0, y0, z0, x1, y1, z1 in corners:
        inside[x0:x1, y0:y1, z0:z1] = 1
    faces = []
    for axis, sign in _TEXTURE_AXES:
        order = [axis, (axis + 1) % 3, (axis + 2) % 3]
        levels, across, along = (cuts[i] - middle[i] for i in order)
        steps = np.diff(np.pad(inside.transpose(order), ((1, 1), (0, 0), (0, 0))), axis=0)
        for level, step in zip(levels.tolist(), steps, strict=True):
            flat = merged_boxes(step == -sign, across, along, level, level).tolist()
            faces += [Face(axis, sign, level, (a0, a1), (b0, b1)) for a0, b0, _, a1, b1, _ in flat]
    return faces


@lru_cache(maxsize=4096)
def polygon(face: Face) -> Values:
    """A face as template values. Its corners turn so that their cross product looks outward."""
    (a0, a1), (b0, b1) = face.across, face.along
    declared = [(a0, b0), (a1, b0), (a1, b1), (a0, b1)][:: face.sign]
    corners = [_vector(_as_xyz(face.axis, face.level, a, b)) for a, b in declared]
    texture_u, texture_v = _TEXTURE_AXES[face.axis, face.sign]
    return {
        "origin": corners[0],
        "normal": _vector([face.sign * (axis == face.axis) for axis in range(3)]),
        "textureu": _vector(texture_u),
        "texturev": _vector(texture_v),
        "vertices": [{"vertex": corner} for corner in corners],
    }


def _as_xyz(axis: int, level: float, across: float, along: float) -> tuple[float, float, float]:
    return ((level, across, along), (along, level, across), (across, along, level))[axis]


def _vector(numbers: Iterable[float]) -> str:
    return ",".join(f"{number + 0.0:+013.6f}" for number in numbers)
