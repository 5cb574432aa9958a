"""The measures of a water level: a corridor along x, and shafts that leave it along y."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from botbench.core.rules import BODY_RADIUS

ISLAND_BREADTH = 256
MAX_SHAFTS = 50_000


class Wading(NamedTuple):
    """An amount for each kind of nav edge, and their sums from one dry spot to another."""

    flag_to_junction: float
    junction_to_junction: float
    junction_to_island: float
    flag_to_flag: float
    """Where there are no shafts."""

    def between_shafts(self, apart: int) -> float:
        return 2 * self.junction_to_island + apart * self.junction_to_junction

    def from_flag(self, shaft: int) -> float:
        """To the island of a shaft, the nearest being 1."""
        along = self.flag_to_junction + (shaft - 1) * self.junction_to_junction
        return along + self.junction_to_island

    def between_flags(self, shafts: int) -> float:
        if not shafts:
            return self.flag_to_flag
        return 2 * self.flag_to_junction + (shafts - 1) * self.junction_to_junction


@dataclass(frozen=True)
class Corridor:
    """The fields are named after the parameters."""

    level_width: int
    corridor_length: int
    shaft_length: int
    damage_per_sec: int
    num_shafts: int = 0

    @property
    def pitch(self) -> int:
        """From one shaft to the next."""
        return self.corridor_length + self.level_width

    @property
    def length(self) -> int:
        return 2 * ISLAND_BREADTH + self.num_shafts * self.pitch + self.corridor_length

    @property
    def mouth_gap(self) -> int:
        """From a junction's nav point to the mouth of its shaft.

        Nearer than the centre line, so that the thesis's shafts take under a second. The full
        graph rounds each edge up, and could otherwise not afford the thesis's four detours.
        """
        return self.level_width // 3

    @property
    def wet_lengths(self) -> Wading:
        from_shore = self.corridor_length + self.level_width / 2
        slope = (self.level_width / 2 - self.mouth_gap) / (from_shore + ISLAND_BREADTH / 2)
        return Wading(
            flag_to_junction=(from_shore + BODY_RADIUS) * math.hypot(1, slope),
            junction_to_junction=self.pitch,
            junction_to_island=self.mouth_gap + self.shaft_length + BODY_RADIUS,
            flag_to_flag=self.corridor_length + 2 * BODY_RADIUS,
        )
