from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.navigation import paths
from botbench.navigation.paths import Paths

SIZE = 7
NODES = st.integers(0, SIZE - 1)
COSTS = st.sampled_from([0, 1, 2, 5, 640, 10**9, np.inf])
EDGES = st.lists(st.tuples(NODES, NODES, COSTS), max_size=30)


def paths_of(edges):
    table = np.array(edges, float).reshape(-1, 3)
    known = SimpleNamespace(points=range(SIZE), edges=table[:, :2].astype(int), lengths=table[:, 2])
    return Paths(known)


def direct_costs(edges):
    costs = np.where(np.eye(SIZE), 0, np.inf)
    for tail, head, cost in edges:
        costs[tail, head] = min(costs[tail, head], cost)
    return costs


def floyd_warshall(edges):
    distances = direct_costs(edges)
    for via in range(SIZE):
        distances = np.minimum(distances, distances[:, [via]] + distances[via])
    return distances


@pytest.mark.parametrize("visits", [paths.SCIPY_VISITS, -1], ids=["scipy", "wavefront"])
@given(edges=EDGES, nodes=st.lists(NODES, max_size=9))
def test_distances_agree_with_floyd_warshall(monkeypatch, visits, edges, nodes):
    monkeypatch.setattr(paths, "SCIPY_VISITS", visits)
    expected = floyd_warshall(edges)[np.ix_(nodes, nodes)]
    assert np.array_equal(paths_of(edges).between(nodes), expected)


@given(EDGES, NODES, NODES)
def test_a_path_has_the_shortest_length(edges, source, target):
    found, distances = paths_of(edges), floyd_warshall(edges)
    assert np.array_equal(found.from_node(source), distances[source])
    nodes = found.path(source, target, limit=distances[source, target])
    if np.isinf(distances[source, target]):
        assert nodes is None
    else:
        length = sum(direct_costs(edges)[step] for step in pairwise(nodes))
        assert (nodes[0], nodes[-1], length) == (source, target, distances[source, target])
