"""The survival problem. Times are seconds from now."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class SurvivalProblem:
    """Tables have a column for each medkit, and a row for each and a last one for the start."""

    seconds: Floats
    """The time on the way, or `inf` if there is no way."""
    damage: Floats
    """What the way costs on top of the drain."""
    heals: Floats
    caps: Floats
    """The health past which each medkit does not heal."""
    back_in: Floats
    """When each medkit returns: 0 if it is there."""
    health: float
    drain: float
    """Damage a second, above 0."""


class Pickup(NamedTuple):
    medkit: int
    time: float
    health: float
    """Just after it."""
