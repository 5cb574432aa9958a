"""Measure a level into what a bot may know about it."""

import numpy as np

from botbench.core.known_map import KnownMap
from botbench.core.level import Level
from botbench.core.ranges import Ints
from botbench.core.sweep import Floats, contacts


def known_map(level: Level) -> KnownMap:
    """An edge that touches several volumes has the sum of their hazards: each one hurts."""
    points, edges = level.nav.points, level.nav.edges
    starts, ends = points[edges[:, 0]], points[edges[:, 1]]
    lengths = np.linalg.norm(ends - starts, axis=1)

    hurting = [volume for volume in level.volumes if volume.damage > 0]
    boxes = np.vstack([np.empty((0, 6)), *(volume.boxes for volume in hurting)])
    volume_of_box = np.repeat(np.arange(len(hurting)), [len(volume.boxes) for volume in hurting])
    damages = np.array([volume.damage for volume in hurting], np.int64)

    edge, box, enter, leave = contacts(starts, ends, boxes)
    wet_points = np.zeros(len(points), np.bool_)
    wet_points[contacts(points, points, boxes)[0]] = True
    wet_shares = _covered_shares(edge, enter, leave, len(edges))
    return KnownMap(
        points=points,
        wet_points=wet_points,
        edges=edges,
        lengths=lengths,
        wet_lengths=np.minimum(np.round(wet_shares * lengths, 4), lengths),
        hazards=_hazards(edge, volume_of_box[box], damages, len(edges)),
        drain=level.physics.drain,
        items=level.items,
        starts=level.starts,
        flags=level.flags,
        lifts=level.lifts,
        islands=level.islands,
        ground_friction=level.physics.ground_friction,
    )


def _covered_shares(edge: Ints, enter: Floats, leave: Floats, edge_count: int) -> Floats:
    """The size of the union of each edge's intervals."""
    # Laying the edges end to end lets one running maximum serve them all.
    order = np.argsort(edge + enter / 2, kind="stable")
    edge, enter, leave = edge[order], (edge + enter)[order], (edge + leave)[order]
    covered_so_far = np.concatenate([[0], np.maximum.accumulate(leave)])[:-1]
    fresh = np.maximum(leave - np.maximum(enter, covered_so_far), 0)
    return np.bincount(edge, fresh, edge_count).astype(np.float64)


def _hazards(edge: Ints, volume: Ints, damages: Ints, edge_count: int) -> Ints:
    """Contacts come in the order of edge and box, so those with one volume are neighbours."""
    first = (np.diff(edge, prepend=-1) != 0) | (np.diff(volume, prepend=-1) != 0)
    return np.bincount(edge[first], damages[volume[first]], edge_count).astype(np.int64)
