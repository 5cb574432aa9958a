"""Find a corridor whose cheapest plan has exactly the wanted number of detours."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from botbench.generators.layout import shuffled
from botbench.generators.water_corridor import MAX_SHAFTS, Corridor
from botbench.generators.water_depth import Depths
from botbench.navigation.damage import is_clear_of_tick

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


class _Wish(NamedTuple):
    shafts: range
    clear: bool = False
    """No crossing ends near a tick."""
    full_graph: bool = False
    """The full graph has a plan too."""
    work: int = 100_000
    """When to give it up."""


def find_corridor(
    detours: int, forced: bool, fixed: Mapping[str, int], seed: int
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
    for choices, wish in [
        (usual, _Wish(best, clear=True, full_graph=True, work=_WORK_OF_ALL_CHOICES)),
        (usual, _Wish(best, clear=True)),
        (usual, _Wish(allowed, clear=True)),
        (any_width, _Wish(allowed, clear=True)),
        (usual, _Wish(allowed)),
        (any_width, _Wish(allowed)),
        (_CHOICES | _CRAMPED | kept, _Wish(allowed, clear=True)),
    ]:
        if wish.shafts and (found := _first_fit(_draw(choices, rng), detours, wish)):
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


def _draw(choices: Mapping[str, Sequence[int]], rng: np.random.Generator) -> Iterator[Corridor]:
    shape = [len(values) for values in choices.values()]
    for places in np.transpose(np.unravel_index(shuffled(math.prod(shape), rng), shape)):
        chosen = zip(choices.items(), places, strict=True)
        yield Corridor(**{name: values[place] for (name, values), place in chosen})


def _first_fit(corridors: Iterator[Corridor], detours: int, wish: _Wish) -> Corridor | None:
    work = 0
    for corridor in corridors:
        depths = Depths(corridor)
        promising = not wish.clear or _is_clear(corridor, depths, wish.shafts.start)
        count = _shafts_for(depths, detours, wish.shafts) if promising else None
        if (
            count is not None
            and (not wish.clear or _is_clear(corridor, depths, count))
            and (not wish.full_graph or Depths(corridor, full_graph=True).detours(count) < math.inf)
        ):
            return replace(corridor, num_shafts=count)
        work += depths.work
        if work > wish.work:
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
