"""A walk through the network, and the plan that it stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from botbench.core.detour import Step
from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.network import Network


@dataclass(frozen=True)
class Walk:
    nodes: Ints
    arcs: Ints
    """`arcs[i]` leads from `nodes[i]` to `nodes[i + 1]`."""
    takes: Ints
    """Rows of a place in `nodes` and the medkit taken there, in order of place."""

    @cached_property
    def loops(self) -> Ints:
        """Rows of two places at which the same medkit is taken. A legal walk has none."""
        places, kits = self.takes[np.argsort(self.takes[:, 1], kind="stable")].T
        again = np.flatnonzero(kits[1:] == kits[:-1])
        return np.column_stack([places[again], places[again + 1]])

    def cost(self, network: Network) -> int:
        return int(network.arcs[self.arcs, 2].sum())

    def plan(self, network: Network) -> list[Step]:
        plan: list[Step] = []
        arcs, reached = self.arcs.tolist(), 0
        medkits = network.medkits[self.takes[:, 1]].tolist()
        for place, medkit in zip(self.takes[:, 0].tolist(), medkits, strict=True):
            plan += network.steps(arcs[reached:place])
            plan.append(["take", medkit])
            reached = place
        return plan + network.steps(arcs[reached:])
