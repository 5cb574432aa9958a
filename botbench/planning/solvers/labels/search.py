"""One search at a time, run in slices so that it stops at the deadline."""

import math

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels import kit_sets
from botbench.planning.solvers.labels.expansion import (
    LABEL,
    NONE,
    PAUSED,
    STATE,
    Tree,
    advance,
    ancestry,
)
from botbench.planning.solvers.labels.fronts import BLOCK, ENTRY, Fronts
from botbench.planning.solvers.labels.heap import new_heap
from botbench.planning.solvers.labels.memory import Memory
from botbench.planning.solvers.labels.network import Graph
from botbench.planning.solvers.labels.walk import Walk

MOST_LABELS = 2_500_000
TICKS_PER_WORK = 700
WORK_PER_SLICE = 2000


class OutOfTime(Exception):
    pass


class Search:
    """Its arrays are sized once and used again. Only the part that is written takes up memory."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self.deadline = deadline
        nodes = len(graph.first_arc)
        pool = np.empty(6 * MOST_LABELS + 2 * len(graph.kits), np.int32)
        fronts = Fronts(np.zeros(nodes, BLOCK), np.empty(2 * MOST_LABELS, ENTRY), pool)
        labels, heap = np.empty(MOST_LABELS, LABEL), new_heap(MOST_LABELS)
        self.tree = Tree(np.zeros(1, STATE), labels, heap, fronts, np.zeros(1, ENTRY))
        self.state = self.tree.state[0]

    def start(
        self,
        graph: Graph,
        memory: Memory,
        guide: Fronts | None,
        limit: int,
        *,
        strict: bool = False,
        greedy: bool = False,
    ) -> None:
        """Look for walks that cost less than `limit`.

        A strict search never uses a medkit twice, but may miss the best walk or all of them.
        A greedy one heads for the goal whatever the cost.
        """
        self.graph, self.memory = graph, memory
        self.guide = self.tree.fronts if guide is None else guide
        self.tree.fronts.blocks.view(np.int32).fill(0)
        kit_sets.clear(self.tree.fronts.pool)
        self.tree.heap[0]["item"] = 0
        for name in ("labels", "ticks", "full"):
            self.state[name] = 0
        self.state["limit"], self.state["guided"] = limit, guide is not None
        self.state["strict"], self.state["greedy"] = strict, greedy

    @property
    def work(self) -> float:
        return int(self.state["ticks"]) / TICKS_PER_WORK

    def run(self, most_work: float = math.inf) -> int:
        """Go on to the next walk, or until this search has done `most_work` in all."""
        outcome = PAUSED
        while outcome == PAUSED and self.work < most_work:
            if self.deadline.expired():
                raise OutOfTime
            before = self.work
            until = math.ceil(min(before + WORK_PER_SLICE, most_work) * TICKS_PER_WORK) + 1
            outcome = advance(self.graph, self.memory, self.guide, self.tree, until)
            self.deadline.spend(self.work - before)
        return outcome

    def walk(self) -> Walk:
        """The walk just found, from the start to home whichever way the search went."""
        line = np.empty(self.state["labels"], np.int64)
        count = ancestry(self.tree.labels, self.state["found"], line)
        labels = self.tree.labels[line[:count][::-1]]
        is_arrival = labels["kit"] == NONE
        nodes = labels["node"][is_arrival].astype(np.int64)
        arcs = labels["arc"][is_arrival][1:].astype(np.int64)
        chosen = np.column_stack([np.cumsum(is_arrival) - 1, labels["kit"]])[~is_arrival]
        takes = np.vstack([chosen, self._free_takes(nodes)])
        if self.graph.kit_order < 0:
            nodes, arcs, takes[:, 0] = nodes[::-1], arcs[::-1], len(arcs) - takes[:, 0]
        takes = takes[np.argsort(takes[:, 0], kind="stable")]
        return Walk(int(labels["cost"][-1]), nodes, arcs, takes)

    def _free_takes(self, nodes: np.ndarray) -> np.ndarray:
        """Rows of place and medkit for what was taken without a label of its own."""
        places = np.arange(len(nodes))
        if self.state["strict"]:
            places = np.unique(nodes, return_index=True)[1]
        places = places[self.memory.free_heal[nodes[places]] > 0]
        first = self.graph.first_kit[nodes[places]]
        counts = self.graph.first_kit[nodes[places] + 1] - first
        kits = np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        return np.column_stack([np.repeat(places, counts), kits])
