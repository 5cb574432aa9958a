"""The measures of a water level: a corridor along x, and shafts that leave it along y."""

import math
from dataclasses import dataclass

from botbench.core.rules import BODY_RADIUS

ISLAND_BREADTH = 256
MAX_SHAFTS = 50_000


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

    def wet_between_shafts(self, apart: int) -> float:
        return 2 * self._wet_in_shaft + apart * self.pitch

    def wet_from_flag(self, shaft: int) -> float:
        """To the island of a shaft, the nearest being 1."""
        return self._wet_to_junction + (shaft - 1) * self.pitch + self._wet_in_shaft

    def wet_between_flags(self, shafts: int) -> float:
        if not shafts:
            return self.corridor_length + 2 * BODY_RADIUS
        return 2 * self._wet_to_junction + (shafts - 1) * self.pitch

    @property
    def _wet_in_shaft(self) -> float:
        return self.mouth_gap + self.shaft_length + BODY_RADIUS

    @property
    def _wet_to_junction(self) -> float:
        from_shore = self.corridor_length + self.level_width / 2
        slope = (self.level_width / 2 - self.mouth_gap) / (from_shore + ISLAND_BREADTH / 2)
        return (from_shore + BODY_RADIUS) * math.hypot(1, slope)
