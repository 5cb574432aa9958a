"""Find a corridor whose cheapest plan has exactly the wanted number of detours."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from botbench.adapters.damage import is_clear_of_tick
from botbench.generators.layout import shuffled
from botbench.generators.water_corridor import MAX_SHAFTS, Corridor
from botbench.generators.water_depth import Depths

USUAL_WIDTH = 384
_CHOICES: dict[str, Sequence[int]] = {
    "level_width": [USUAL_WIDTH],
    "corridor_length": range(256, 1537, 64),
    "shaft_length": range(128, 769, 64),
    "damage_per_sec": range(3, 16),
}
_WIDTHS = range(192, 2049, 32)
_MOST_TRIES = 3_003
_HALF_TOLERANCE = 0.15


def find_corridor(
    detours: int, forced: bool, fixed: Mapping[str, int], seed: int
) -> Corridor | None:
    """Keep the `fixed` fields, and let the seed pick among the values of the others that fit.

    When nothing fits, preferences go one by one: that about half of the visits are needed, the
    usual width, and that no crossing ends near a tick.
    """
    rng = np.random.default_rng(seed)
    allowed = _allowed_shafts(detours, forced, fixed.get("num_shafts"))
    slack = max(1, int(_HALF_TOLERANCE * detours))
    half = range(max(detours - slack, allowed.start), min(detours + slack + 1, allowed.stop))
    kept = {name: [value] for name, value in fixed.items() if name in _CHOICES}
    usual, any_width = _CHOICES | kept, _CHOICES | {"level_width": _WIDTHS} | kept
    for choices, shafts, clear in [
        (usual, half if len(allowed) > 1 else range(0), True),
        (usual, allowed, True),
        (any_width, allowed, True),
        (usual, allowed, False),
        (any_width, allowed, False),
    ]:
        for corridor in _draw(choices, rng) if shafts else ():
            if found := _with_depth(corridor, detours, shafts, clear):
                return found
    return None


def _allowed_shafts(detours: int, forced: bool, fixed: int | None) -> range:
    fewest = math.ceil(detours / 2)
    allowed = range(fewest, fewest + 1) if forced else range(max(fewest, 1), MAX_SHAFTS + 1)
    if fixed is None:
        return allowed
    return range(fixed, fixed + 1) if fixed in allowed or fixed == fewest else range(0)


def _draw(choices: Mapping[str, Sequence[int]], rng: np.random.Generator) -> Iterator[Corridor]:
    shape = [len(values) for values in choices.values()]
    picks = np.unravel_index(shuffled(math.prod(shape), rng)[:_MOST_TRIES], shape)
    for places in np.transpose(picks).tolist():
        chosen = zip(choices.items(), places, strict=True)
        yield Corridor(**{name: values[place] for (name, values), place in chosen})


def _with_depth(corridor: Corridor, detours: int, shafts: range, clear: bool) -> Corridor | None:
    if not corridor.damage_per_sec:
        return None if detours else replace(corridor, num_shafts=shafts[0])
    depths = Depths(corridor)
    crossings = [corridor.wet_between_shafts(n + 1) for n in range(len(depths.hops))]
    crossings += [corridor.wet_from_flag(n + 1) for n in range(len(depths.ends))]
    if clear and not all(map(is_clear_of_tick, crossings)):
        return None
    count = _shafts_for(depths, detours, shafts)
    if count is None:
        return None
    if (
        clear
        and count <= len(depths.ends)
        and not is_clear_of_tick(corridor.wet_between_flags(count))
    ):
        return None
    return replace(corridor, num_shafts=count)


def _shafts_for(depths: Depths, detours: int, shafts: range) -> int | None:
    # Each crossing spans a bounded number of shafts, so a longer corridor needs more detours.
    shafts = range(shafts.start, min(shafts.stop, (detours + 1) * (len(depths.ends) + 1) + 1))
    place = bisect_left(shafts, detours, key=depths.detours)
    return (
        shafts[place] if place < len(shafts) and depths.detours(shafts[place]) == detours else None
    )
