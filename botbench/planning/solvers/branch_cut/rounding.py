"""Turn a fractional solution into a start and candidates for local search."""

import numpy as np

from botbench.planning.solvers.branch_cut.arcs import Arcs
from botbench.planning.solvers.branch_cut.relaxation import Solution
from botbench.planning.solvers.tours.kernels import Ints


def greedy_tour(arcs: Arcs, solution: Solution) -> list[int]:
    """Take arcs by falling value while they form paths, then join each path to the nearest."""
    support = np.flatnonzero(solution.x > 1e-3)
    ranked = support[(-solution.x[support]).argsort(kind="stable")]
    paths = {city: [city] for city in range(arcs.size)}  # By either end.
    symmetric = arcs.costs.symmetric
    for tail, head in zip(arcs.tails[ranked].tolist(), arcs.heads[ranked].tolist(), strict=True):
        first, second = paths.get(tail), paths.get(head)
        if first is None or second is None or first is second:
            continue
        if symmetric:
            first = first if first[-1] == tail else first[::-1]
            second = second if second[0] == head else second[::-1]
        if first[-1] == tail and second[0] == head:
            del paths[tail], paths[head]
            paths[first[0]] = paths[second[-1]] = first + second
    return _joined(arcs.costs.matrix, {end: path for end, path in paths.items() if path[0] == end})


def _joined(matrix: Ints, paths: dict[int, list[int]]) -> list[int]:
    _, tour = paths.popitem()
    while paths:
        starts = list(paths)
        tour += paths.pop(starts[matrix[tour[-1], starts].argmin()])
    return tour


def cheapest_successors(arcs: Arcs, solution: Solution, fallback: Ints) -> Ints:
    """Each city's arcs of least reduced cost, in place of as many of `fallback` as there are."""
    tails, heads = arcs.tails[: arcs.count], arcs.heads[: arcs.count]
    keys = solution.reduced_costs - solution.x + 1e-3 * arcs.lengths
    if arcs.costs.symmetric:
        tails, heads, keys = np.append(tails, heads), np.append(heads, tails), np.tile(keys, 2)
    order = np.lexsort((keys, tails))
    tails, heads = tails[order], heads[order]
    ranks = np.arange(len(tails)) - np.searchsorted(tails, tails)
    best = ranks < fallback.shape[1]
    successors = fallback.copy()
    successors[tails[best], ranks[best]] = heads[best]
    return successors
