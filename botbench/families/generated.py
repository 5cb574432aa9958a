"""The built-in families: generated levels of growing size. A new one is a row of `FAMILIES`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.formats.settings import fold
from botbench.generators.catalog import level_parameters, make_level
from botbench.planning.kinds import KINDS

CELLS_PER_MEDKIT = 10


@dataclass(frozen=True)
class GeneratedFamily:
    kind: str
    """Of its problems."""
    level_kind: str
    sizes: tuple[int, ...]
    size_key: str = "NumHealthPacks"
    """The parameter that takes the size."""
    defaults: Callable[[int], Mapping[str, Any]] = lambda size: {}
    graph: str = "contracted"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The user's. They override everything but the size."""

    @property
    def size_name(self) -> str:
        return "detours" if self.size_key == "Detours" else "medkits"

    def problem(self, size: int, seed: int) -> Problem:
        return self.pose(self.level(size, seed))

    def level(self, size: int, seed: int) -> Level:
        level = make_level(self.level_kind, self._settings(size), seed, solver=None)
        if self.size_key == "NumHealthPacks" and level.medkits < size:
            raise InputError(f"the level has room for {level.medkits:,} medkits, not for {size:,}")
        return level

    def pose(self, level: Level) -> Problem:
        from botbench.adapters.tasks import level_problem

        return level_problem(level, self.kind, self.graph)

    def known_plan(self, level: Level) -> list[Any] | None:
        """A plan for `pose(level)` that the generator found."""
        return level.certificate.plan if level.certificate and self.graph == "contracted" else None

    def check_size(self, size: int) -> None:
        """Refuse a size without building anything."""
        level_parameters(self.level_kind, {self.size_key: size})
        kind = KINDS[self.kind]
        if size > kind.size_limit:
            raise InputError(f"more than the limit of {kind.size_limit:,} {kind.size_name}")

    def _settings(self, size: int) -> dict[str, Any]:
        if any(fold(key) == fold(self.size_key) for key in self.settings):
            raise InputError(f"{self.size_key} is the size of this family; use --sizes")
        return {**self.defaults(size), self.size_key: size, **self.settings}


def _square_maze(**others: float) -> Callable[[int], Mapping[str, Any]]:
    def defaults(size: int) -> Mapping[str, Any]:
        side = max(2, round(math.sqrt(CELLS_PER_MEDKIT * max(size, 0))))
        return {"LevelBreadth": side, "LevelWidth": side, **others}

    return defaults


def _doubling(first: int, last: int) -> tuple[int, ...]:
    return tuple(first << step for step in range((last // first).bit_length()))


_DEPTHS = _doubling(1, 32_768)
_TOURS = (5, 10, 15, 20, 24, 40, 60, 100, 200, 300, 500, 1000, 2000)

FAMILIES = {
    "water": GeneratedFamily("detour", "water", _DEPTHS, "Detours"),
    "water-forced": GeneratedFamily(
        "detour", "water", _DEPTHS, "Detours", lambda size: {"Forced": True}
    ),
    "flood": GeneratedFamily("detour", "flood", _doubling(5, 10_240)),
    "marsh": GeneratedFamily("detour", "marsh", (2, *_doubling(5, 1280))),
    "moat": GeneratedFamily(
        "detour", "moat", (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512), "NumMiniHealthPacks"
    ),
    "maze": GeneratedFamily("tour", "maze", _TOURS, defaults=_square_maze()),
    "maze-directed": GeneratedFamily("tour", "maze", _TOURS, defaults=_square_maze(OneWay=1)),
    "survival": GeneratedFamily(
        "survival", "maze", _doubling(4, 512), defaults=_square_maze(DamagePerSec=6)
    ),
}

OVERVIEW = "overview"
OVERVIEW_LADDERS = {"water": (2, 8, 32, 128, 512, 2048, 8192), "moat": _doubling(4, 128)}
"""The source that `botbench compare` takes by default: an easy family and a hard one."""


def family_level(
    family: str, size: int, seed: int, settings: Mapping[str, Any] | None = None
) -> Level:
    return replace(FAMILIES[family], settings=settings or {}).level(size, seed)
