"""Replace the nodes where nothing happens by shortcuts between those where something does.

From each key node, Dijkstra's search on cost and damage finds every survivable path to the next key
nodes that no other path beats on both. Without this, the search for a plan would have to learn, one
side street at a time, that stepping away from a medkit and back does not restore it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, kernel
from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.heap import Heap, heap_size, new_heap, pop, push

PATH = np.dtype(
    [("cost", "i8"), *((name, "i4") for name in ("damage", "source", "node", "edge", "parent")),
     ("is_shortcut", "?")],
    align=True,
)  # fmt: skip
SEEN = np.dtype([("cost", "i8"), ("damage", "i4"), ("least_damage", "i4")])
"""For each node, the safest path there that was queued, and the least damage of those settled."""
SPARE_PATHS = 2_000_000
"""With this many more paths than edges, shortcuts are a greater burden than the nodes were."""
ALL_PAIRS_EFFORT = 4
"""How many times the effort of a contraction is allowed for all pairs."""
FAIR_SAMPLE = 16
"""One part in this many."""
TICKS_PER_PATH, TICKS_PER_SLICE, TICKS_PER_WORK, EDGES_PER_WORK = 30, 1_000_000, 240, 5
"""Looking at an edge takes one tick."""


@dataclass(frozen=True)
class Shortcuts:
    nodes: Ints
    """The problem's numbers for the nodes that are left, in order."""
    edges: Ints
    """Rows of from and to, as places in `nodes`, cost and damage."""
    last_path: Ints
    """For each of `edges`, where its path ends in the tree below."""
    path_edge: NDArray[np.integer]
    path_parent: NDArray[np.integer]

    def path(self, shortcut: int) -> list[int]:
        """The problem's edges that a shortcut stands for."""
        edges, path = [], self.last_path.item(shortcut)
        while path >= 0 and (edge := self.path_edge.item(path)) >= 0:
            edges.append(edge)
            path = self.path_parent.item(path)
        return edges[::-1]


def contract(
    edges: Ints, key_nodes: Ints, max_health: int, deadline: Deadline, *, all_pairs: bool = False
) -> Shortcuts:
    """With `all_pairs`, paths go on past key nodes, and the empty path counts too.

    If the shortcuts would take too much room or time, it keeps every node and edge instead.
    """
    whole = _usable_graph(edges, key_nodes, max_health)
    deadline.spend(len(edges) / EDGES_PER_WORK)
    keys = np.searchsorted(whole.nodes, np.unique(key_nodes))
    is_wanted = all_pairs or len(keys) < len(whole.nodes)
    paths = _paths(whole, keys, max_health, all_pairs, deadline) if is_wanted else None
    if paths is None:
        return whole
    last_path = np.flatnonzero(paths["is_shortcut"])
    found = paths[last_path]
    ends = np.searchsorted(keys, [found["source"], found["node"]])
    edges = np.column_stack([*ends, found["cost"], found["damage"]])
    path_edge = np.append(whole.path_edge, -1)[paths["edge"]]
    return Shortcuts(whole.nodes[keys], edges, last_path, path_edge, paths["parent"].copy())


def order_by(nodes: Ints) -> Ints:
    """A stable argsort, which NumPy does several times faster as a sort of node and place."""
    return np.sort(nodes << 32 | np.arange(len(nodes))) & (2**32 - 1)


def _usable_graph(edges: Ints, key_nodes: Ints, max_health: int) -> Shortcuts:
    """The graph without loops, deadly edges and unused node numbers, with its edges by origin."""
    origin, target, _, damage = edges.T
    usable = np.flatnonzero((origin != target) & (damage < max_health))
    usable = usable[order_by(origin[usable])]
    edges = edges.take(usable, axis=0)
    is_used = np.zeros(1 + edges[:, :2].max(initial=key_nodes.max()), bool)
    is_used[key_nodes] = is_used[edges[:, :2]] = True
    edges[:, :2] = (np.cumsum(is_used) - 1)[edges[:, :2]]
    count = len(edges)
    return Shortcuts(np.flatnonzero(is_used), edges, np.arange(count), usable, np.full(count, -1))


def _paths(
    graph: Shortcuts, keys: Ints, max_health: int, all_pairs: bool, deadline: Deadline
) -> NDArray[np.void] | None:
    """The trees of paths from all key nodes, or None if they take too much room or time."""
    first_edge = np.searchsorted(graph.edges[:, 0], np.arange(len(graph.nodes) + 1))
    is_key = np.zeros(len(graph.nodes), bool)
    is_key[keys] = True
    most_paths = SPARE_PATHS + len(graph.edges)
    capacity = min(most_paths, 1000 + 200 * len(graph.edges))
    paths, heap = np.empty(capacity, PATH), new_heap(capacity)
    seen = np.zeros(len(graph.nodes), SEEN)
    seen["least_damage"] = seen["damage"] = max_health
    trees = (first_edge, graph.edges, is_key, keys, max_health, all_pairs, seen, paths, heap)
    most_ticks = TICKS_PER_PATH * most_paths * (ALL_PAIRS_EFFORT if all_pairs else 1)
    begun = root = count = effort = 0
    ticks = TICKS_PER_SLICE
    while ticks >= TICKS_PER_SLICE:  # only the last slice is short
        begun, root, count, ticks = _grow_trees(*trees, begun, root, count)
        deadline.spend(ticks / TICKS_PER_WORK)
        effort += ticks
        # The trees so far foretell the rest, once they are a fair sample.
        foretold = effort * min(len(keys) / begun, FAIR_SAMPLE)
        if count == capacity or foretold > most_ticks or deadline.expired():
            return None
    return paths[:count]


@kernel
def _grow_trees(
    first_edge: Ints,
    edges: Ints,
    is_key: NDArray[np.bool_],
    sources: Ints,
    max_health: int,
    all_pairs: bool,
    seen: NDArray[np.void],
    paths: NDArray[np.void],
    heap: Heap,
    begun: int,
    root: int,
    count: int,
) -> tuple[int, int, int, int]:
    """Do a slice of the work. Returns the last three arguments for the next, and the ticks spent.

    Those are the number of trees begun, the root of the latest, and the number of paths.
    """
    ticks = 0
    while ticks < TICKS_PER_SLICE and count < len(paths):
        if heap_size(heap) == 0:
            if begun == len(sources):
                break
            for index in range(root, count):
                there = seen[paths[index]["node"]]
                there["least_damage"] = there["damage"] = max_health
            path = paths[count]
            path["source"] = path["node"] = sources[begun]
            path["cost"] = path["damage"] = 0
            path["edge"] = path["parent"] = -1
            path["is_shortcut"] = False
            push(heap, 0, 0.0, count)
            begun, root, count = begun + 1, count, count + 1
        index = pop(heap)
        path, node = paths[index], paths[index]["node"]
        ticks += TICKS_PER_PATH
        if path["damage"] < seen[node]["least_damage"]:
            seen[node]["least_damage"] = path["damage"]
            path["is_shortcut"] = is_key[node] and (all_pairs or index != root)
            if all_pairs or not path["is_shortcut"]:
                count = _branch(first_edge, edges, seen, paths, index, count, heap)
                ticks += first_edge[node + 1] - first_edge[node]
    return begun, root, count, ticks


@inlined
def _branch(
    first_edge: Ints,
    edges: Ints,
    seen: NDArray[np.void],
    paths: NDArray[np.void],
    index: int,
    count: int,
    heap: Heap,
) -> int:
    parent = paths[index]
    for edge in range(first_edge[parent["node"]], first_edge[parent["node"] + 1]):
        target, damage = edges[edge, 1], parent["damage"] + edges[edge, 3]
        there, cost = seen[target], parent["cost"] + edges[edge, 2]
        is_new = (damage < there["damage"]) | (cost < there["cost"])
        if is_new & (damage < there["least_damage"]) and count < len(paths):
            if damage <= there["damage"]:
                there["cost"], there["damage"] = cost, damage
            path = paths[count]
            path["source"], path["node"] = parent["source"], target
            path["cost"], path["damage"] = cost, damage
            path["edge"], path["parent"], path["is_shortcut"] = edge, index, False
            push(heap, path["cost"], float(damage), count)
            count += 1
    return count
