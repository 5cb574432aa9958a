"""Shortest paths on the directed nav graph."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from botbench.core.known_map import KnownMap

SCIPY_VISITS = 3_000_000
"""Up to this many sources times nodes, SciPy has finished before a compiled kernel has loaded."""


class Paths:
    """Distances are `inf` where there is no path.

    By default an edge costs its length, rounded. Rounding edges rather than whole paths keeps
    the common step of a grid, which exact tour solvers exploit. An infinite cost closes an edge.
    """

    def __init__(self, known: KnownMap, costs: NDArray[np.float64] | None = None) -> None:
        costs = np.rint(known.lengths) if costs is None else np.asarray(costs, float)
        self._graph = _cheapest_edges(known.edges[:, :2], costs, len(known.points))
        self._trees: dict[int, NDArray[np.int32]] = {}
        """Each node's predecessor, by source, from the last search. A path often follows it."""

    def from_node(self, source: int) -> NDArray[np.float64]:
        return self._search([source])[0]

    def between(self, nodes: ArrayLike) -> NDArray[np.float64]:
        """The distance from each of the nodes to each."""
        graph, nodes = self._graph, np.asarray(nodes, np.int64)
        if len(nodes) * graph.shape[0] <= SCIPY_VISITS:
            return self._search(nodes.tolist())[:, nodes]
        from botbench.navigation.wavefront import distance_matrix

        return distance_matrix(graph, nodes)

    def path(self, source: int, target: int, limit: float = np.inf) -> list[int] | None:
        """The nodes of a shortest path, with both ends. A `limit` on its length saves time."""
        previous = self._trees.get(source)
        if previous is None:
            previous = dijkstra(self._graph, indices=source, return_predecessors=True, limit=limit)[
                1
            ]
        nodes = [int(target)]
        while nodes[-1] != source:
            nodes.append(previous.item(nodes[-1]))
            if nodes[-1] < 0:
                return None
        return nodes[::-1]

    def _search(self, sources: list[int]) -> NDArray[np.float64]:
        distances, previous = dijkstra(self._graph, indices=sources, return_predecessors=True)
        self._trees = dict(zip(sources, previous, strict=True))
        return distances


def _cheapest_edges(ends: NDArray[np.int64], costs: NDArray[np.float64], size: int) -> csr_array:
    """A sparse matrix would add parallel edges up, so keep the cheapest of each."""
    order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
    _, firsts = np.unique(ends[order] @ [size, 1], return_index=True)
    kept = order[firsts]
    return csr_array((costs[kept], tuple(ends[kept].T.astype(np.int32))), shape=(size, size))
