"""Families: levels of growing size on which solvers are compared."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.core.level import Level
from botbench.formats.settings import fold
from botbench.generators.catalog import make_level

CELLS_PER_MEDKIT = 10


@dataclass(frozen=True)
class Family:
    level_kind: str
    problem_kind: str
    size_name: str
    size_key: str
    """The parameter that takes the size."""
    sizes: tuple[int, ...]
    """The default ladder."""
    defaults: Mapping[str, Any] = field(default_factory=dict)


_DEPTHS = tuple(2**power for power in range(16))
_FLOODS = tuple(5 * 2**power for power in range(12))
_TOURS = (5, 10, 15, 20, 24, 40, 60, 100, 200, 300, 500, 1000, 2000)

FAMILIES = {
    "water": Family("water", "detour", "detours", "Detours", _DEPTHS),
    "water-forced": Family("water", "detour", "detours", "Detours", _DEPTHS, {"Forced": True}),
    "flood": Family("flood", "detour", "medkits", "NumHealthPacks", _FLOODS),
    "maze": Family("maze", "tour", "medkits", "NumHealthPacks", _TOURS),
    "maze-directed": Family("maze", "tour", "medkits", "NumHealthPacks", _TOURS, {"OneWay": 1}),
}


def find_family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"unknown family {name!r}; {did_you_mean(name, FAMILIES)}")
    return FAMILIES[name]


def family_level(
    family: str, size: int, seed: int, settings: Mapping[str, Any] | None = None
) -> Level:
    """`settings` override everything that the family sets, but for the size."""
    chosen = find_family(family)
    if any(fold(key) == fold(chosen.size_key) for key in settings or ()):
        raise InputError(f"{chosen.size_key} is the size of the {family} family; use --sizes")
    merged = {**chosen.defaults, chosen.size_key: size}
    if chosen.level_kind == "maze":
        side = max(2, round(math.sqrt(CELLS_PER_MEDKIT * max(size, 0))))
        merged |= {"LevelBreadth": side, "LevelWidth": side}
    level = make_level(chosen.level_kind, {**merged, **(settings or {})}, seed, solver=None)
    if chosen.size_name == "medkits" and level.medkits < size:
        raise InputError(f"the level has room for {level.medkits:,} medkits, not for {size:,}")
    return level
