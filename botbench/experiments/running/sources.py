"""Where an experiment's instances come from, and how they are known by their content."""

import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.experiments.results.records import digest
from botbench.experiments.running.fingerprints import own_code
from botbench.families.generated import FAMILIES, GeneratedFamily
from botbench.families.protocol import GROUP, Family, PluginFamily
from botbench.formats.files import naming, read_bytes
from botbench.formats.levels import level_text
from botbench.formats.settings import fold
from botbench.generators.catalog import make_level
from botbench.planning.plugins import find


class Prepared(NamedTuple):
    digest: str
    content: Any
    """What a contender is run on."""
    byte_count: int


class TimedProblem(NamedTuple):
    problem: Problem
    prepare_seconds: float


@dataclass(frozen=True)
class InstanceSpec:
    """An instance that is made only if a run needs it."""

    size: int
    seed: int
    recipe: str
    """Changes with everything else that could change the instance."""
    make: Callable[[], Prepared] = field(compare=False)


def level_conditions(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as JSON, with the content of a map that they name."""
    maps = [read_bytes(path) for key, path in settings.items() if fold(key) == "layout" and path]
    written = {key: "" if value is None else str(value) for key, value in settings.items()}
    return {"settings": written} | ({"layout": digest(*maps)} if maps else {})


def level_specs(kind: str, settings: Mapping[str, Any], seeds: range) -> list[InstanceSpec]:
    """A tournament's levels."""

    def make(seed: int) -> Prepared:
        level = make_level(kind, settings, seed, solver=None)
        text = level_text(level).encode()
        return Prepared(digest(text), level, len(text))

    recipe = _recipe(kind, level_conditions(settings))
    return [InstanceSpec(0, seed, recipe, partial(make, seed)) for seed in seeds]


class FamilySource:
    """A built-in family or a plug-in, with the sizes that are asked for."""

    def __init__(
        self, name: Any, sizes: Iterable[int] | None, graph: str, settings: Mapping[str, Any]
    ) -> None:
        self.family: Family
        self._is_warm = False
        if isinstance(name, str) and name in FAMILIES:
            self.name, self.family = name, replace(FAMILIES[name], graph=graph, settings=settings)
            self._recipe = _recipe(name, graph, level_conditions(settings))
        else:
            plugin = find(name, GROUP, built_in=FAMILIES)
            self.name, self.family = plugin.name, PluginFamily(plugin)
            self._recipe = uuid.uuid4().hex  # Only its problems can tell whether it has changed.
            if settings:
                raise InputError(f"{self.name} has no level to set; options go in [key=value]")
        self.ladder = _checked_sizes(self.family.sizes if sizes is None else sizes)
        if sizes is not None and isinstance(self.family, GeneratedFamily):
            with naming(f"size {self.ladder[-1]}"):
                self.family.check_size(self.ladder[-1])

    def specs(self, size: int, seeds: range) -> list[InstanceSpec]:
        return [
            InstanceSpec(size, seed, self._recipe, partial(self._make, size, seed))
            for seed in seeds
        ]

    def _make(self, size: int, seed: int) -> Prepared:
        if not isinstance(self.family, GeneratedFamily):
            with naming(f"{self.name}, size {size}, seed {seed}"):
                return _prepared(self.family.problem(size, seed), 0.0)
        level = self.family.level(size, seed)
        if not self._is_warm:  # Loading compiled code is no part of `prepare_seconds`.
            self.family.pose(level)
            self._is_warm = True
        began = time.perf_counter()
        return _prepared(self.family.pose(level), time.perf_counter() - began)


def _checked_sizes(sizes: Any) -> list[int]:
    given = list(sizes) if isinstance(sizes, Iterable) else []
    if not given or not all(isinstance(size, Integral) and size >= 0 for size in given):
        raise InputError(f"sizes must be whole numbers from 0 up, such as 1,2,4, not {sizes!r:.60}")
    return sorted(set(map(int, given)))


def _prepared(problem: Any, seconds: float) -> Prepared:
    values = (getattr(problem, part.name) for part in fields(problem))
    parts = [value.tobytes() if isinstance(value, np.ndarray) else value for value in values]
    byte_count = sum(len(part) for part in parts if isinstance(part, bytes))
    return Prepared(digest(problem.kind, *parts), TimedProblem(problem, seconds), byte_count)


def _recipe(*parts: Any) -> str:
    return digest(
        *parts, own_code("core", "planning", "navigation", "adapters", "generators", "families")
    )
