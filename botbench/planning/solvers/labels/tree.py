"""Everything that a search writes to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels import kit_sets
from botbench.planning.solvers.labels.fronts import BLOCK, ENTRY, Fronts
from botbench.planning.solvers.labels.heap import Heap, new_heap
from botbench.planning.solvers.labels.kernel import kernel

NONE = -1
LABEL = np.dtype(
    [
        ("cost", "i8"),
        ("node", "i4"),
        ("parent", "i4"),
        ("arc", "i4"),  # that led here, or NONE
        ("kit", "i4"),  # whose taking led here, or NONE
        ("used", "i4"),
        ("health", "i2"),
        ("dropped", "?"),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("limit", "i8"),
        ("labels", "i8"),
        ("current", "i8"),  # the label being expanded
        ("expansions", "i8"),
        ("ticks", "i8"),
        ("guided", "?"),
        ("strict", "?"),
        ("greedy", "?"),
        ("full", "?"),  # the current label's expansion broke off for lack of room
    ],
    align=True,
)
ENTRIES_PER_LABEL, POOL_PER_LABEL = 2, 6


class Tree(NamedTuple):
    state: NDArray[np.void]
    labels: NDArray[np.void]
    heap: Heap
    fronts: Fronts
    trial: NDArray[np.void]
    """Room for the one entry that is being tried."""


def new_tree(nodes: int, kits: int, capacity: int) -> Tree:
    fronts = Fronts(
        np.zeros(nodes + 1, BLOCK),
        np.empty(ENTRIES_PER_LABEL * capacity, ENTRY),
        np.empty(POOL_PER_LABEL * capacity + 2 * kits, np.int32),
    )
    labels = np.empty(capacity, LABEL)
    return Tree(np.zeros(1, STATE), labels, new_heap(capacity), fronts, np.zeros(1, ENTRY))


def clear(tree: Tree) -> None:
    tree.fronts.blocks.view(np.int32).fill(0)
    kit_sets.clear(tree.fronts.pool)
    tree.heap[0]["item"] = 0
    for name in ("labels", "ticks", "full"):
        tree.state[name] = 0


def copy_into(larger: Tree, tree: Tree) -> None:
    for new, old in zip(_arrays(larger), _arrays(tree), strict=True):
        new.view(np.uint8)[: old.nbytes] = old.view(np.uint8)


def _arrays(tree: Tree) -> list[NDArray[np.generic]]:
    return [tree.state, tree.labels, tree.heap, *tree.fronts]


@kernel
def ancestry(labels: NDArray[np.void], index: int, line: Ints) -> int:
    """Fill `line` with the label and its ancestors, and count them."""
    count = 0
    while index != NONE:
        line[count] = index
        index = labels[index]["parent"]
        count += 1
    return count
