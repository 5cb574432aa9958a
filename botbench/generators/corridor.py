"""The measures of a water level, the detours that they call for, and the search for a depth.

The corridor runs along x, and shafts leave it along y.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, takewhile
from typing import NamedTuple

import numpy as np

from botbench.core.rules import (
    BODY_RADIUS,
    FULL_HEALTH,
    GROUND_FRICTION,
    MEDKIT_HEAL,
    start_loss,
    turn_loss,
)
from botbench.generators.placement import shuffled
from botbench.navigation.damage import is_clear_of_tick, planned_hits

ISLAND_BREADTH = 256
MAX_SHAFTS = 50_000

_SHAFT_HEAL = 2 * MEDKIT_HEAL

Front = tuple[tuple[int, int], ...]
"""Pairs of visits and health, both rising."""
_START: Front = ((0, FULL_HEALTH),)

USUAL_WIDTH = 384
_CHOICES: dict[str, Sequence[int]] = {
    "level_width": [USUAL_WIDTH],
    "corridor_length": range(256, 1537, 32),
    "shaft_length": range(128, 769, 32),
    "damage_per_sec": range(3, 16),
}
_WIDTHS = range(192, 2049, 32)
_CRAMPED: dict[str, Sequence[int]] = {
    "level_width": range(128, USUAL_WIDTH + 1, 32),
    "corridor_length": range(16, 257, 16),
    "shaft_length": range(16, 129, 16),
}
"""The last resort, for water so harsh that a bot survives only the shortest crossings."""
_HALF_TOLERANCE = 0.15
_WORK_OF_ALL_CHOICES = 500_000


class Wading(NamedTuple):
    """An amount for each kind of nav edge and of turn, and their sums between dry spots.

    The edge from a flag slopes towards the shafts, so the way along the corridor bends at its end.
    """

    flag_to_junction: float
    junction_to_junction: float
    junction_to_island: float
    flag_to_flag: float
    """Where there are no shafts."""
    right_angle: float = 0
    into_first_shaft: float = 0
    bend: float = 0
    past_only_shaft: float = 0

    def between_shafts(self, apart: int) -> float:
        return 2 * (self.junction_to_island + self.right_angle) + apart * self.junction_to_junction

    def from_flag(self, shaft: int) -> float:
        """To the island of a shaft, the nearest being 1."""
        along = self.flag_to_junction + (shaft - 1) * self.junction_to_junction
        turns = self.into_first_shaft if shaft == 1 else self.bend + self.right_angle
        return along + turns + self.junction_to_island

    def between_flags(self, shafts: int) -> float:
        if not shafts:
            return self.flag_to_flag
        turns = self.past_only_shaft if shafts == 1 else 2 * self.bend
        return 2 * self.flag_to_junction + turns + (shafts - 1) * self.junction_to_junction


@dataclass(frozen=True)
class Corridor:
    """The fields are named after the parameters."""

    level_width: int
    corridor_length: int
    shaft_length: int
    damage_per_sec: int
    num_shafts: int = 0
    ground_friction: float = GROUND_FRICTION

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
        """With what starts and turns lose. Every shore has room for a full run-up."""
        from_shore = self.corridor_length + self.level_width / 2
        slope = (self.level_width / 2 - self.mouth_gap) / (from_shore + ISLAND_BREADTH / 2)
        bend = math.degrees(math.atan(slope))
        turns = (
            turn_loss(math.ceil(angle), self.ground_friction)
            for angle in (90, 90 - bend, bend, 2 * bend)
        )
        return Wading(
            (from_shore + BODY_RADIUS) * math.hypot(1, slope),
            self.pitch,
            self.mouth_gap + self.shaft_length + BODY_RADIUS,
            self.corridor_length + 2 * BODY_RADIUS + start_loss(),
            *turns,
        )


class Depths:
    """How many detours the cheapest plan makes, for any number of shafts. The water must hurt.

    Every visit to a shaft adds the same length, so the cheapest plan has the fewest visits. A pass
    along the corridor finds, for each shaft, the most health that each number of visits can leave.
    The way home needs no second pass: run backwards, it is the way out, with the health to spare
    in place of the health. Past the first shafts the pass repeats itself, and is extrapolated.
    """

    def __init__(self, corridor: Corridor, full_graph: bool = False) -> None:
        self._hazard, self._wading = corridor.damage_per_sec, corridor.wet_lengths
        self._hits: Callable[[float], int] = planned_hits
        if full_graph:  # It rounds each edge, where the contracted graph rounds their sum.
            self._wading, self._hits = Wading(*map(planned_hits, self._wading[:4])), int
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


class _Preferences(NamedTuple):
    shafts: range
    clear: bool = False
    """No crossing ends near a tick."""
    full_graph: bool = False
    """The full graph has a plan too."""
    work: int = 100_000
    """When to give it up."""


def find_corridor(
    detours: int,
    forced: bool,
    fixed: Mapping[str, int],
    seed: int,
    friction: float = GROUND_FRICTION,
) -> Corridor | None:
    """Keep the `fixed` fields, and let the seed pick among the values of the others that fit.

    When nothing fits, preferences go one by one: a plan on the full graph, that about half of the
    visits are needed, the usual width, and that no crossing ends near a tick.
    """
    if fixed.get("damage_per_sec") == 0:
        return None
    rng = np.random.default_rng(seed)
    allowed = _allowed_shafts(detours, forced, fixed.get("num_shafts"))
    best = _about_half(detours, allowed) if len(allowed) > 1 else allowed
    kept = {name: [value] for name, value in fixed.items() if name in _CHOICES}
    usual, any_width = _CHOICES | kept, _CHOICES | {"level_width": _WIDTHS} | kept
    for choices, wanted in [
        (usual, _Preferences(best, clear=True, full_graph=True, work=_WORK_OF_ALL_CHOICES)),
        (usual, _Preferences(best, clear=True)),
        (usual, _Preferences(allowed, clear=True)),
        (any_width, _Preferences(allowed, clear=True)),
        (usual, _Preferences(allowed)),
        (any_width, _Preferences(allowed)),
        (_CHOICES | _CRAMPED | kept, _Preferences(allowed, clear=True)),
    ]:
        if wanted.shafts and (found := _first_fit(_draw(choices, friction, rng), detours, wanted)):
            return found
    return None


def _about_half(detours: int, allowed: range) -> range:
    """Each shaft can be visited twice."""
    slack = max(1, int(_HALF_TOLERANCE * detours))
    return range(max(detours - slack, allowed.start), min(detours + slack + 1, allowed.stop))


def _allowed_shafts(detours: int, forced: bool, fixed: int | None) -> range:
    fewest = math.ceil(detours / 2)
    allowed = range(fewest, fewest + 1) if forced else range(max(fewest, 1), MAX_SHAFTS + 1)
    if fixed is None:
        return allowed
    return range(fixed, fixed + 1) if fixed in allowed or fixed == fewest else range(0)


def _draw(
    choices: Mapping[str, Sequence[int]], friction: float, rng: np.random.Generator
) -> Iterator[Corridor]:
    shape = [len(values) for values in choices.values()]
    for places in np.transpose(np.unravel_index(shuffled(math.prod(shape), rng), shape)):
        chosen = zip(choices.items(), places, strict=True)
        measures = {name: values[place] for (name, values), place in chosen}
        yield Corridor(**measures, ground_friction=friction)


def _first_fit(
    corridors: Iterator[Corridor], detours: int, wanted: _Preferences
) -> Corridor | None:
    work = 0
    for corridor in corridors:
        depths = Depths(corridor)
        promising = not wanted.clear or _is_clear(corridor, depths, wanted.shafts.start)
        count = _shafts_for(depths, detours, wanted.shafts) if promising else None
        if (
            count is not None
            and (not wanted.clear or _is_clear(corridor, depths, count))
            and (
                not wanted.full_graph or Depths(corridor, full_graph=True).detours(count) < math.inf
            )
        ):
            return replace(corridor, num_shafts=count)
        work += depths.work
        if work > wanted.work:
            break
    return None


def _is_clear(corridor: Corridor, depths: Depths, shafts: int) -> bool:
    """Whether every crossing that a bot might survive is clear of a tick."""
    wet = corridor.wet_lengths
    hops, ends = min(len(depths.hops), shafts - 1), min(len(depths.ends), shafts)
    crossings = chain(
        map(wet.between_shafts, range(1, hops + 1)),
        map(wet.from_flag, range(1, ends + 1)),
        [wet.between_flags(shafts)] if ends == shafts else [],
    )
    return all(map(is_clear_of_tick, crossings))


def _shafts_for(depths: Depths, detours: int, shafts: range) -> int | None:
    # A crossing spans only so many shafts, so a still longer corridor needs more detours.
    shafts = range(shafts.start, min(shafts.stop, (detours + 1) * (len(depths.ends) + 1) + 1))
    if not shafts or not depths.could_need(detours, shafts[-1]):
        return None
    count = shafts[bisect_left(shafts[:-1], float(detours), key=depths.detours)]
    return count if depths.detours(count) == detours else None
