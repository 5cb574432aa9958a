"""Cutting corners: from the middle of one nav edge straight to the middle of the next.

No wall is known, so this is a guess. It holds where a nav point stands in the middle of a room
and its edges are halved by the doors. Pools and lifts' shafts are given a wide berth.
"""

from dataclasses import replace

import numpy as np

from botbench.core.known_map import KnownMap
from botbench.core.level import Travel
from botbench.core.ranges import matches

LEAST_SAVING = 0.1
"""Of the way round the corner."""


def with_shortcuts(known: KnownMap) -> KnownMap:
    """The same map with more points and edges after its own."""
    in_shafts = [node for lift in known.lifts for node in lift.nodes]
    at_a_shaft = np.isin(known.edges[:, :2], in_shafts).any(axis=1)
    dry = known.edges[(known.edges[:, 2] == Travel.WALK) & (known.hazards == 0) & ~at_a_shaft, :2]
    dry = dry[np.argsort(dry[:, 0], kind="stable")]
    ends, door = np.unique(np.sort(dry, axis=1), axis=0, return_inverse=True)
    door = door.ravel() + len(known.points)
    points = np.vstack([known.points, known.points[ends].mean(axis=1)])

    inward, outward = matches(dry[:, 1], dry[:, 0])
    entry, corner, leaving = door[inward], dry[inward, 1], door[outward]

    def apart(these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return np.linalg.norm(points[these] - points[those], axis=1)

    around = apart(entry, corner) + apart(corner, leaving)
    cuts = (entry != leaving) & (apart(entry, leaving) < (1 - LEAST_SAVING) * around)
    cuts &= ~np.isin(corner, known.edges[at_a_shaft, :2])
    tails = np.concatenate([dry[:, 0], door, entry[cuts]])
    heads = np.concatenate([door, dry[:, 1], leaving[cuts]])
    return replace(
        known,
        points=points,
        wet_points=np.pad(known.wet_points, (0, len(ends))),
        edges=np.vstack([known.edges, np.column_stack([tails, heads, 0 * tails + Travel.WALK])]),
        lengths=np.concatenate([known.lengths, apart(tails, heads)]),
        wet_lengths=np.pad(known.wet_lengths, (0, len(tails))),
        hazards=np.pad(known.hazards, (0, len(tails))),
    )
