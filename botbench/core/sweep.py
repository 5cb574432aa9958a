"""Where a body that moves along straight segments touches boxes.

The feet of a touching body lie inside the box grown by the body: a rounded rectangle from above.
That shape is convex, so a segment meets it in one interval, which is the hull of its intervals
with two crossed rectangles and four corner discs. A grid pairs each segment with nearby boxes.
"""

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Ints, matches, spread
from botbench.core.rules import BODY_HEIGHT, BODY_RADIUS

Floats = NDArray[np.float64]
Intervals = tuple[Floats, Floats]
"""Entering and leaving, in shares of a segment. An empty one runs from inf to -inf."""

_CELLS_EACH = 4


def contacts(starts: Floats, ends: Floats, boxes: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """The segment, the box, and the shares of the segment at which each contact begins and ends."""
    if not len(starts) or not len(boxes):
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0)
    swept = np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)])
    grown = boxes + np.array(
        [-BODY_RADIUS, -BODY_RADIUS, -BODY_HEIGHT, BODY_RADIUS, BODY_RADIUS, 0]
    )
    segment, box = _overlapping(swept, grown)
    near = _is_near_line(starts, ends, grown, segment, box)
    segment, box = segment[near], box[near]
    enter, leave = _touching(starts[segment].T, (ends - starts)[segment].T, boxes[box].T)
    real = enter < leave
    return segment[real], box[real], enter[real], leave[real]


def _is_near_line(
    starts: Floats, ends: Floats, boxes: Floats, segment: Ints, box: Ints
) -> NDArray[np.bool_]:
    """A quick test from above, since a long slanting segment misses most boxes that it spans."""
    x, y, dx, dy = np.vstack([starts.T[:2], (ends - starts).T[:2]]).take(segment, axis=1)
    x0, y0, _, x1, y1, _ = boxes.T.take(box, axis=1)
    aside = np.abs(dx * (y0 + y1 - 2 * y) - dy * (x0 + x1 - 2 * x))
    return aside <= np.abs(dx) * (y1 - y0 + 1) + np.abs(dy) * (x1 - x0 + 1)


def _touching(start: Floats, step: Floats, box: Floats) -> Intervals:
    def axis(index: int, below: float, above: float) -> Intervals:
        return _between(start[index], step[index], box[index] - below, box[index + 3] + above)

    reach = BODY_RADIUS
    parts = [
        _common(axis(0, reach, reach), axis(1, 0, 0)),
        _common(axis(0, 0, 0), axis(1, reach, reach)),
        *(_in_disc(start[:2] - box[[x, y]], step[:2]) for x in (0, 3) for y in (1, 4)),
    ]
    enters, leaves = zip(*parts, strict=True)
    from_above = np.maximum(np.min(enters, axis=0), 0), np.minimum(np.max(leaves, axis=0), 1)
    return _common(from_above, axis(2, BODY_HEIGHT, 0))


def _only(kept: NDArray[np.bool_], enter: Floats, leave: Floats) -> Intervals:
    return np.where(kept, enter, np.inf), np.where(kept, leave, -np.inf)


def _common(first: Intervals, second: Intervals) -> Intervals:
    enter, leave = np.maximum(first[0], second[0]), np.minimum(first[1], second[1])
    return _only(enter < leave, enter, leave)


def _between(start: Floats, step: Floats, low: Floats, high: Floats) -> Intervals:
    # A still coordinate gives infinities, which is right, or NaN on a face, which is outside.
    with np.errstate(divide="ignore", invalid="ignore"):
        at_low, at_high = (low - start) / step, (high - start) / step
    enter, leave = np.minimum(at_low, at_high), np.maximum(at_low, at_high)
    return _only(enter < leave, enter, leave)


def _in_disc(start: Floats, step: Floats) -> Intervals:
    """The body's disc, with `start` measured from its centre."""
    speed_squared = (step**2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        nearest = np.where(speed_squared > 0, -(start * step).sum(axis=0) / speed_squared, 0)
        room = BODY_RADIUS**2 - ((start + nearest * step) ** 2).sum(axis=0)
        half = np.sqrt(room / speed_squared)
    return _only(room > 0, nearest - half, nearest + half)


def _overlapping(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """The pairs of boxes, one from each table, that overlap."""
    size = _cell_size(np.vstack([first, second]))
    (one, cells), (other, other_cells) = _cells(first, size), _cells(second, size)
    order = np.argsort(other_cells)
    here, there = matches(cells, other_cells[order])
    one, other = one[here], other[order][there]
    for low, high in (0, 3), (1, 4), (2, 5):
        overlap = first[:, low][one] < second[:, high][other]
        overlap &= first[:, high][one] > second[:, low][other]
        one, other = one[overlap], other[overlap]
    pairs = np.sort(one * len(second) + other)
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(second))


def _cell_size(boxes: Floats) -> float:
    """The finest grid on which a box covers only a few cells on average."""
    breadth, width, height = (boxes[:, 3:] - boxes[:, :3]).T
    size = 4 * BODY_RADIUS
    while np.mean((breadth / size + 1) * (width / size + 1) * (height / size + 1)) > _CELLS_EACH:
        size *= 2
    return size


def _cells(boxes: Floats, size: float) -> tuple[Ints, Ints]:
    """Each box with the key of each cell that it covers. Cells that share a key only cost time."""
    low, high = np.floor(boxes.T / size).astype(np.int64).reshape(2, 3, -1)
    box, keys = np.arange(len(boxes)), np.zeros(len(boxes), np.int64)
    for firsts, counts in zip(low, high - low + 1, strict=True):
        part, place = spread(firsts[box], counts[box])
        box, keys = box[part], keys[part] * 2**21 + place
    return box, keys
