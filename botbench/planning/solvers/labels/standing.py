"""What the searches of one network know between them."""

from dataclasses import dataclass

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.thrift import trimmed
from botbench.planning.solvers.labels.walk import Walk


@dataclass
class Standing:
    """`walk` is the best legal walk so far, `cost` its cost, and no legal walk beats `bound`."""

    network: Network
    walk: Walk | None = None
    cost: int = UNREACHABLE
    bound: int = 0
    guide: Ints | None = None
    """Rows of a node, a health needed there and the least cost home, if the network is small."""

    @property
    def is_settled(self) -> bool:
        return self.bound >= self.cost

    def consider(self, walk: Walk) -> None:
        """Keep a legal walk if it is the best so far."""
        walk = trimmed(walk, self.network)
        if walk.cost(self.network) < self.cost:
            self.walk, self.cost = walk, walk.cost(self.network)

    def raise_bound(self, bound: int) -> None:
        self.bound = max(self.bound, bound)
