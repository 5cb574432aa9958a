"""What a bot may know about a level. Gravity is not part of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Flag, Item, Lift, Start


@dataclass(frozen=True, eq=False)
class KnownMap:
    """What a bot is told at the start: the nav graph, where it is wet, and what lies on it."""

    points: NDArray[np.float64]
    """Nav points: x, y and the height of the floor."""
    wet_points: NDArray[np.bool_]
    """Whether a body standing there touches liquid that hurts."""
    edges: NDArray[np.int64]
    """Directed rows of from, to and a `Travel` code."""
    lengths: NDArray[np.float64]
    wet_lengths: NDArray[np.float64]
    """How much of each edge a running body spends touching liquid that hurts."""
    hazards: NDArray[np.int64]
    """That liquid's damage a second, for each edge."""
    drain: int
    """Damage a second, everywhere."""
    items: tuple[Item, ...]
    starts: tuple[Start, ...]
    flags: tuple[Flag, ...]
    lifts: tuple[Lift, ...]
    islands: NDArray[np.float64]
    """Boxes: low x, y, z and high x, y, z."""
    ground_friction: float = 8.0
    """It decides how sharply a running body turns."""

    def __post_init__(self) -> None:
        """Bots share the map, so one that computes in place must not change it for the others."""
        for name, table in list(vars(self).items()):
            if isinstance(table, np.ndarray):
                read_only = table.view()
                read_only.flags.writeable = False
                object.__setattr__(self, name, read_only)
