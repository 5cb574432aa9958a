"""Distances between thousands of nav points.

The search spreads from its source in waves. Each wave expands the queued nodes up to two typical
edges beyond the nearest of the wave before, and keeps the rest for later. A node whose distance
improves is queued again, so the result is exact for any costs. Nav edges are mostly of one length,
which makes this a breadth-first search in all but name, with no heap to pay for.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from botbench.core.compiling import cached
from botbench.core.sweep import Floats

Indices = NDArray[np.uint32]


def distance_matrix(graph: csr_array, nodes: NDArray[np.int64]) -> Floats:
    typical = float(np.median(graph.data)) if graph.nnz else 0.0
    firsts, heads = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    matrix = np.empty((len(nodes), len(nodes)))
    distances = np.empty(graph.shape[0])
    queued = np.zeros(len(distances), np.bool_)
    queues = np.empty((2, len(distances) + 1), np.uint32)
    for row, source in enumerate(nodes.tolist()):
        distances.fill(np.inf)
        _spread(source, firsts, heads, graph.data, typical, distances, queued, *queues)
        matrix[row] = distances[nodes]
    return matrix


@cached()
def _spread(
    source: int,
    firsts: Indices,
    heads: Indices,
    costs: Floats,
    typical: float,
    distances: Floats,
    queued: NDArray[np.bool_],
    wave: Indices,
    next_wave: Indices,
) -> None:
    distances[source], wave[0], size, nearest = 0.0, source, 1, 0.0
    while size:
        horizon, nearest, next_size = nearest + 2 * typical, np.inf, 0
        for node in wave[:size]:
            here = distances[node]
            nearest = min(nearest, here)
            if here > horizon:
                next_wave[next_size] = node
                next_size += 1
                continue
            queued[node] = False
            for edge in range(firsts[node], firsts[node + 1]):
                head, there = heads[edge], here + costs[edge]
                # Arithmetic instead of an `if`, which the processor could not predict.
                joins = (there < distances[head]) & ~queued[head]
                distances[head] = min(there, distances[head])
                next_wave[next_size] = head
                next_size += joins
                queued[head] |= joins
        wave, next_wave, size = next_wave, wave, next_size
