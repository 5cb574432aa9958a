"""How many detours the cheapest plan makes in a corridor, for any number of shafts.

Every visit to a shaft adds the same length, so the cheapest plan is the one with the fewest
visits. A pass along the corridor finds, for each shaft, the most health that each number of visits
can leave. The way home needs no second pass: run backwards, it is the way out, with the health to
spare in place of the health. Past the first shafts the pass repeats itself, and is extrapolated.
"""

import math
from collections.abc import Callable, Iterable
from itertools import count, takewhile

from botbench.core.rules import FULL_HEALTH, MEDKIT_HEAL
from botbench.generators.water_corridor import Corridor, Wading
from botbench.navigation.damage import planned_hits

_SHAFT_HEAL = 2 * MEDKIT_HEAL

Front = tuple[tuple[int, int], ...]
"""Pairs of visits and health, both rising."""
_START: Front = ((0, FULL_HEALTH),)


class Depths:
    """The water must hurt. The corridor's own number of shafts plays no part."""

    def __init__(self, corridor: Corridor, full_graph: bool = False) -> None:
        self._hazard, self._wading = corridor.damage_per_sec, corridor.wet_lengths
        self._hits: Callable[[float], int] = planned_hits
        if full_graph:  # It rounds each edge, where the contracted graph rounds their sum.
            self._wading, self._hits = Wading(*map(planned_hits, self._wading)), int
        self.hops = self._survivable(self._wading.between_shafts)
        """The damage from a shaft to the next, to the one after that, and so on."""
        self.ends = self._survivable(self._wading.from_flag)
        """The damage from a flag to its nearest shaft, to the second, and so on."""
        self._fronts: list[Front] = []
        self._seen: dict[tuple[Front, ...], tuple[int, int]] = {}
        self._period = self._visits_per_period = 0

    @property
    def work(self) -> int:
        """The crossings weighed so far."""
        return (1 + len(self.hops)) * (4 + len(self._fronts))

    def could_need(self, detours: int, shafts: int) -> bool:
        """A quick bound: a bot can go on for ever in strides that one shaft pays for."""
        stride = sum(damage <= _SHAFT_HEAL for damage in self.hops)
        return stride < 2 or detours <= 2 * (shafts // stride + 2)

    def detours(self, shafts: int) -> float:
        """Infinite if there is no plan."""
        direct = self._damage(self._wading.between_flags(shafts))
        last_shafts = map(self._front, reversed(range(shafts)))
        approaches = [(front, end) for end, front in zip(self.ends, last_shafts, strict=False)]
        at_flag = _arrivals([(_START, direct), *approaches])
        totals = (
            out + back
            for out, left in at_flag
            for back, spare in at_flag
            if left + spare > FULL_HEALTH
        )
        return min(totals, default=math.inf)

    def _damage(self, amount: float) -> int:
        return self._hazard * self._hits(amount)

    def _survivable(self, amount: Callable[[int], float]) -> list[int]:
        damages = (self._damage(amount(shafts)) for shafts in count(1))
        return list(takewhile(lambda damage: damage < FULL_HEALTH, damages))

    def _front(self, shaft: int) -> Front:
        """On leaving a shaft's island, healed."""
        while shaft >= len(self._fronts) and not self._period:
            self._add_shaft()
            self._look_for_period()
        if shaft < len(self._fronts):
            return self._fronts[shaft]
        periods = (shaft - len(self._fronts)) // self._period + 1
        earlier = self._fronts[shaft - periods * self._period]
        return _shifted(earlier, periods * self._visits_per_period)

    def _add_shaft(self) -> None:
        ways = list(zip(reversed(self._fronts), self.hops, strict=False))
        if len(self._fronts) < len(self.ends):
            ways.append((_START, self.ends[len(self._fronts)]))
        self._fronts.append(_arrivals(ways, visit=True))

    def _look_for_period(self) -> None:
        """What lies ahead depends only on the shafts within one crossing."""
        if len(self._fronts) < len(self.ends):
            return
        recent = self._fronts[-max(len(self.hops), 1) :]
        fewest = min((front[0][0] for front in recent if front), default=0)
        state = tuple(_shifted(front, -fewest) for front in recent)
        shafts_then, fewest_then = self._seen.setdefault(state, (len(self._fronts), fewest))
        self._period = len(self._fronts) - shafts_then
        self._visits_per_period = fewest - fewest_then


def _arrivals(ways: Iterable[tuple[Front, int]], visit: bool = False) -> Front:
    """The best that any of the fronts becomes after a crossing with the damage beside it."""
    best: dict[int, int] = {}
    for front, damage in ways:
        for visits, health in front:
            if health - damage > best.get(visits, 0):
                best[visits] = health - damage
    kept: list[tuple[int, int]] = []
    for visits, health in sorted(best.items()):
        healed = min(health + visit * _SHAFT_HEAL, FULL_HEALTH)
        if not kept or healed > kept[-1][1]:
            kept.append((visits + visit, healed))
    return tuple(kept)


def _shifted(front: Front, more_visits: int) -> Front:
    return tuple([(visits + more_visits, health) for visits, health in front])
