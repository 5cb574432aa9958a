"""What must hold in every maze, checked from its boxes alone."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from botbench.core.level import Travel
from botbench.core.rules import BODY_HEIGHT, BODY_RADIUS


def overlaps(low, high, boxes):
    """For each pair of a box from `low` to `high` and one of `boxes`."""
    return ((low[:, None] < boxes[:, 3:]) & (high[:, None] > boxes[:, :3])).all(axis=2)


def assert_sound(level):
    points, edges, size = level.nav.points, level.nav.edges, len(level.nav.points)
    graph = coo_array((np.ones(len(edges)), edges[:, :2].T), shape=(size, size))
    assert connected_components(graph, connection="strong")[0] == 1

    ends = points[edges[:, :2]]
    low = ends.min(axis=1) - (BODY_RADIUS, BODY_RADIUS, 0)
    high = ends.max(axis=1) + np.array([BODY_RADIUS, BODY_RADIUS, BODY_HEIGHT])
    assert not overlaps(low, high, level.solids).any()
    assert (low >= level.room[:3]).all()
    assert (high <= level.room[3:]).all()

    in_shaft = np.isin(edges[:, :2], [node for lift in level.lifts for node in lift.nodes])
    assert np.array_equal(in_shaft.all(axis=1), edges[:, 2] == Travel.LIFT)
    lanes = ends[~in_shaft.any(axis=1) & (ends[:, 0, 2] > 0)]
    for share in np.linspace(0, 1, 9):
        feet = share * lanes[:, 0] + (1 - share) * lanes[:, 1]
        assert overlaps(feet - 1, feet + 1, level.solids).any(axis=1).all()
