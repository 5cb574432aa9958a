"""One search at a time, run in slices so that it can stop at the deadline."""

import math
from typing import Self

import numpy as np

from botbench.core.ranges import Ints, spread
from botbench.planning.solvers.labels.expansion import FOUND, FULL, PAUSED, advance
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.memory import Memory
from botbench.planning.solvers.labels.network import Graph, Network
from botbench.planning.solvers.labels.tree import NONE, ancestry, clear, copy_into, new_tree
from botbench.planning.solvers.labels.walk import Walk

TICKS_PER_WORK = 700
WORK_PER_SLICE = 2000
FIRST_LABELS, GROWTH = 2000, 4


class Search:
    """Its tree grows to `most_labels` at most, and serves one search after another."""

    def __init__(self, network: Network, most_labels: int) -> None:
        self._shape, self._most_labels = (network.size, len(network.kits)), most_labels
        self._tree = new_tree(*self._shape, min(FIRST_LABELS, most_labels))
        self.outcome = PAUSED

    @property
    def _state(self) -> np.void:
        return self._tree.state[0]

    @property
    def work(self) -> float:
        return int(self._state["ticks"]) / TICKS_PER_WORK

    @property
    def expansions(self) -> int:
        """Of all its searches."""
        return int(self._state["expansions"])

    def start(
        self,
        graph: Graph,
        memory: Memory,
        guide: Self | None,
        limit: int,
        *,
        strict: bool = False,
        greedy: bool = False,
    ) -> None:
        """Look for walks that cost less than `limit`.

        A strict search never uses a medkit twice, but may miss the best walk or all of them.
        A greedy one heads for the goal whatever the cost.
        """
        self._graph, self._memory, self._guide = graph, memory, (guide or self)._tree.fronts
        clear(self._tree)
        self._state["limit"], self._state["guided"] = limit, guide is not None
        self._state["strict"], self._state["greedy"] = strict, greedy

    def run(self, most_work: float = math.inf) -> Work:
        """Go on to the next walk, or until `work` reaches `most_work`. Yields each slice's work."""
        self.outcome = PAUSED
        while self.outcome == PAUSED and (before := self.work) < most_work:
            until = int(min(before + WORK_PER_SLICE, most_work) * TICKS_PER_WORK) + 2
            self.outcome = advance(self._graph, self._memory, self._guide, self._tree, until)
            yield self.work - before
            if self.outcome == FULL and len(self._tree.labels) < self._most_labels:
                self._grow()

    def _grow(self) -> None:
        larger = new_tree(*self._shape, min(GROWTH * len(self._tree.labels), self._most_labels))
        copy_into(larger, self._tree)
        self._tree, self.outcome = larger, PAUSED

    def bound(self) -> int:
        """What any walk must cost, in a search that is neither strict nor greedy."""
        if self.outcome == FOUND:
            return int(self._tree.labels[self._state["current"]]["cost"])
        if self.outcome == PAUSED:
            return int(self._tree.heap[1]["key"])
        return 0 if self.outcome == FULL else int(self._state["limit"])

    def least_cost(self, node: int) -> int:
        blocks, entries, _ = self._tree.fronts
        return int(entries[blocks[node]["start"]]["cost"]) if blocks[node]["size"] else UNREACHABLE

    def needs(self) -> Ints:
        """A backward search's fronts, as rows of node, health needed and cost."""
        blocks, entries, _ = self._tree.fronts
        nodes, places = spread(blocks["start"][:-1], blocks["size"][:-1])
        needed = self._graph.max_health + 1 - entries["health"][places]
        return np.column_stack([nodes, needed, entries["cost"][places]])

    def walk(self) -> Walk:
        """The walk just found, from the start to home whichever way the search went."""
        line = np.empty(self._state["labels"], np.int64)
        count = ancestry(self._tree.labels, self._state["current"], line)
        labels = self._tree.labels[line[:count][::-1]]
        is_arrival = labels["kit"] == NONE
        nodes = labels["node"][is_arrival].astype(np.int64)
        arcs = labels["arc"][is_arrival][1:].astype(np.int64)
        chosen = np.column_stack([np.cumsum(is_arrival) - 1, labels["kit"]])[~is_arrival]
        takes = np.vstack([chosen, self._free_takes(nodes)])
        if self._graph.direction < 0:
            nodes, arcs, takes[:, 0] = nodes[::-1], arcs[::-1], len(arcs) - takes[:, 0]
        return Walk(nodes, arcs, takes[np.argsort(takes[:, 0], kind="stable")])

    def _free_takes(self, nodes: Ints) -> Ints:
        """Rows of place and medkit for what was taken without a label of its own."""
        places = np.arange(len(nodes))
        if self._state["strict"]:
            places = np.unique(nodes, return_index=True)[1]
        places = places[self._memory.free_heal[nodes[places]] > 0]
        first = self._graph.first_kit[nodes[places]]
        visits, kits = spread(first, self._graph.first_kit[nodes[places] + 1] - first)
        return np.column_stack([places[visits], kits])
