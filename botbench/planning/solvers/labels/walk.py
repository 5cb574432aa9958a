"""A walk through the network, and the plan that it stands for."""

from dataclasses import dataclass

import numpy as np

from botbench.core.detour import Step
from botbench.planning.solvers.labels.network import Network, Table
from botbench.planning.solvers.labels.thrift import needed_takes


@dataclass(frozen=True)
class Walk:
    cost: int
    nodes: Table
    arcs: Table
    """`arcs[i]` leads from `nodes[i]` to `nodes[i + 1]`."""
    takes: Table
    """Rows of a place in `nodes` and the medkit taken there, in order of place."""

    def loops(self) -> Table:
        """Rows of two places at which the same medkit is taken. A legal walk has none."""
        places, kits = self.takes[np.argsort(self.takes[:, 1], kind="stable")].T
        again = np.flatnonzero(kits[1:] == kits[:-1])
        return np.column_stack([places[again], places[again + 1]])

    def plan(self, network: Network) -> list[Step]:
        places, kits = self.takes.T
        damage_so_far = np.append(0, np.cumsum(network.arcs[self.arcs, 3]))
        needed = needed_takes(network.problem, damage_so_far, places, network.kits[kits, 1])
        takes: list[list[Step]] = [[] for _ in self.nodes]
        for place, medkit in zip(places[needed], network.medkits[kits[needed]], strict=True):
            takes[place].append(["take", int(medkit)])
        plan = takes[0]
        for arc, on_arrival in zip(self.arcs.tolist(), takes[1:], strict=True):
            plan += network.steps(arc) + on_arrival
        return plan
