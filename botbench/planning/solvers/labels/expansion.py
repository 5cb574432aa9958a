"""The compiled heart of the search: A* over labels of cost, health and medkits used.

A label's estimate comes from the guide, the fronts of an earlier search in the opposite direction:
the cheapest label there that this one could be joined to. A label is dropped when another at its
node beats it, or when its cost and estimate reach the limit.
"""

from botbench.planning.solvers.labels import kit_sets
from botbench.planning.solvers.labels.fronts import (
    Fronts,
    cheapest_match,
    insert,
    is_beaten,
    make_room,
)
from botbench.planning.solvers.labels.heap import heap_size, pop, push
from botbench.planning.solvers.labels.kernel import kernel, step
from botbench.planning.solvers.labels.memory import Memory, remembered_at
from botbench.planning.solvers.labels.network import Graph
from botbench.planning.solvers.labels.tree import NONE, Tree

MOST_COST = 4 * 10**18
"""Keeps a cost, a shortcut and an estimate together within 64 bits."""
PAUSED, FOUND, EXHAUSTED, FULL = range(4)
ARC_TICKS, KIT_TICKS, TRIAL_TICKS, LABEL_TICKS = 3, 8, 20, 120
"""Effort in ticks, of which looking at one entry of a front takes one."""


@kernel
def advance(graph: Graph, memory: Memory, guide: Fronts, tree: Tree, until: int) -> int:
    """Search on until a label reaches the goal or `until` ticks are spent, and say which.

    After FULL it can go on in a larger tree.
    """
    state = tree.state[0]
    if state["labels"] == 0:
        _try(graph, memory, guide, tree, graph.origin, 0, graph.health, NONE, NONE, NONE)
    while state["full"] or (heap_size(tree.heap) > 0 and state["ticks"] < until):
        if not state["full"]:
            state["current"] = pop(tree.heap)
        state["full"] = False
        label = tree.labels[state["current"]]
        if label["dropped"]:
            continue
        _move_on(graph, memory, guide, tree, state["current"])
        if memory.is_tracked[label["node"]] and label["health"] < graph.max_health:
            _take_one(graph, memory, guide, tree, state["current"])
        if state["full"]:
            return FULL
        state["expansions"] += 1
        if label["node"] == graph.goal and label["health"] >= graph.final_health:
            return FOUND
    return PAUSED if heap_size(tree.heap) > 0 else EXHAUSTED


@step
def _move_on(graph: Graph, memory: Memory, guide: Fronts, tree: Tree, index: int) -> None:
    label = tree.labels[index]
    for row in range(graph.first_arc[label["node"]], graph.first_arc[label["node"] + 1]):
        tree.state[0]["ticks"] += ARC_TICKS
        target, arc = graph.arcs[row, 0], graph.arcs[row, 1]
        cost, health = label["cost"] + graph.arcs[row, 2], label["health"] - graph.arcs[row, 3]
        if health > 0:
            _try(graph, memory, guide, tree, target, cost, health, index, arc, NONE)


@step
def _take_one(graph: Graph, memory: Memory, guide: Fronts, tree: Tree, index: int) -> None:
    """Try one medkit of each size that is left here."""
    label = tree.labels[index]
    node, used = label["node"], kit_sets.members(tree.fronts.pool, label["used"])
    first, last = graph.first_kit[node], graph.first_kit[node + 1] - 1
    tried = 0
    for offset in range(last + 1 - first):
        kit = first + offset if graph.direction > 0 else last - offset
        heal = graph.kits[kit, 1]
        tree.state[0]["ticks"] += 1 + len(used)
        if heal == tried or kit_sets.contains(used, kit) or _is_spent(tree, index, node, kit):
            continue
        tried, health = heal, min(label["health"] + heal, graph.max_health)
        _try(graph, memory, guide, tree, node, label["cost"], health, index, NONE, kit)


@step
def _is_spent(tree: Tree, index: int, node: int, kit: int) -> bool:
    """In a strict search, whether the label's walk took this medkit (with NONE: came here)."""
    if not tree.state[0]["strict"] or tree.fronts.blocks[node]["size"] == 0:
        return False
    while index >= tree.fronts.blocks[node]["oldest"]:
        label = tree.labels[index]
        if label["node"] == node and label["kit"] == kit:
            return True
        tree.state[0]["ticks"] += ARC_TICKS
        index = label["parent"]
    return False


@step
def _carry(graph: Graph, memory: Memory, tree: Tree, node: int, parent: int, kit: int) -> int:
    """Draft the set of used medkits: those of the parent that the node remembers, and `kit`."""
    pool = tree.fronts.pool
    used = kit_sets.draft(pool)
    if parent != NONE:
        for earlier in kit_sets.members(pool, tree.labels[parent]["used"]):
            sites = remembered_at(memory, node)
            tree.state[0]["ticks"] += KIT_TICKS + len(sites) // 2
            if kit_sets.contains(sites, graph.kits[earlier, 0]):
                kit_sets.include(pool, used, earlier)
    if kit != NONE:
        kit_sets.include(pool, used, kit)
    return used


@step
def _try(
    graph: Graph,
    memory: Memory,
    guide: Fronts,
    tree: Tree,
    node: int,
    cost: int,
    health: int,
    parent: int,
    arc: int,
    kit: int,
) -> None:
    """Add the label that an arc or a medkit leads to, unless it is beaten or hopeless."""
    state, entry, fronts = tree.state[0], tree.trial[0], tree.fronts
    if state["full"]:
        return
    entry["cost"], entry["used"] = cost, _carry(graph, memory, tree, node, parent, kit)
    used = kit_sets.members(fronts.pool, entry["used"])
    entry["signature"] = kit_sets.signature(used)
    entry["health"] = min(health + memory.free_heal[node], graph.max_health)
    state["ticks"] += TRIAL_TICKS
    if is_beaten(fronts, node, entry, state):
        return
    estimate = 0
    if state["guided"]:  # its labels have taken this node's free heal, so ours must not count
        wanted = graph.max_health + 1 - health
        estimate = cheapest_match(guide, node, wanted, used, entry["signature"], state)
    if estimate >= state["limit"] - cost:
        return
    if entry["health"] > health and _is_spent(tree, parent, node, NONE):
        entry["health"] = health
        if is_beaten(fronts, node, entry, state):
            return
    _add(graph, tree, node, estimate, parent, arc, kit)


@step
def _add(
    graph: Graph, tree: Tree, node: int, estimate: int, parent: int, arc: int, kit: int
) -> None:
    state, entry, fronts = tree.state[0], tree.trial[0], tree.fronts
    index, cost, health = state["labels"], entry["cost"], entry["health"]
    pool_is_full = fronts.pool[kit_sets.FREE] + 2 * (len(graph.kits) + 2) > len(fronts.pool)
    if index == len(tree.labels) or pool_is_full or cost > MOST_COST or not make_room(fronts, node):
        state["full"] = True
        return
    state["labels"] += 1
    state["ticks"] += LABEL_TICKS
    entry["label"], entry["used"] = index, kit_sets.keep(fronts.pool, entry["used"])
    label = tree.labels[index]
    label["cost"], label["health"], label["used"] = cost, health, entry["used"]
    label["node"], label["parent"], label["arc"], label["kit"] = node, parent, arc, kit
    label["dropped"] = False
    if fronts.blocks[node]["size"] == 0:
        fronts.blocks[node]["oldest"] = index
    insert(fronts, node, entry, tree.labels, state)
    key = estimate if state["greedy"] else cost + estimate
    push(tree.heap, key, estimate - health / (graph.max_health + 1), index)
