"""Where an experiment's instances come from, and how they are known by their content."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from botbench.core.check import Problem
from botbench.experiments.results.records import Instance, digest
from botbench.experiments.running.fingerprints import own_code
from botbench.families.generated import family_level
from botbench.formats.files import read_bytes
from botbench.formats.levels import level_text
from botbench.formats.settings import fold
from botbench.generators.catalog import make_level


class Prepared(NamedTuple):
    instance: Instance
    content: Any
    """What an entrant is run on."""
    byte_count: int


class Posed(NamedTuple):
    problem: Problem
    prepare_seconds: float


@dataclass(frozen=True)
class Supply:
    recipe: str
    """Changes with everything but the size and the seed that could change an instance."""
    make: Callable[[int, int], Prepared]
    first: tuple[int, int]
    """The size and seed that are needed first."""


def level_conditions(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as JSON, with the content of a map that they name."""
    maps = [read_bytes(path) for key, path in settings.items() if fold(key) == "layout" and path]
    written = {key: "" if value is None else str(value) for key, value in settings.items()}
    return {"settings": written} | ({"layout": digest(*maps)} if maps else {})


def problem_supply(
    family: str, graph: str, settings: Mapping[str, Any], first: tuple[int, int]
) -> Supply:
    is_warm = False

    @lru_cache(maxsize=1)
    def make(size: int, seed: int) -> Prepared:
        from botbench.adapters.tasks import level_task

        nonlocal is_warm
        level = family_level(family, size, seed, settings)
        if not is_warm:  # Loading compiled code is no part of `prepare_seconds`.
            level_task(level, graph)
            is_warm = True
        began = time.perf_counter()
        problem = level_task(level, graph).problem
        posed = Posed(problem, time.perf_counter() - began)
        parts = [_content(getattr(problem, field.name)) for field in fields(problem)]
        instance = Instance(size, seed, digest(problem.kind, *parts))
        return Prepared(instance, posed, sum(len(p) for p in parts if isinstance(p, bytes)))

    return Supply(_recipe(family, graph, level_conditions(settings)), make, first)


def level_supply(kind: str, settings: Mapping[str, Any], first_seed: int) -> Supply:
    @lru_cache(maxsize=1)
    def make(size: int, seed: int) -> Prepared:
        level = make_level(kind, settings, seed, solver=None)
        text = level_text(level).encode()
        return Prepared(Instance(size, seed, digest(text)), level, len(text))

    return Supply(_recipe(kind, level_conditions(settings)), make, (0, first_seed))


def _content(value: Any) -> Any:
    return value.tobytes() if isinstance(value, np.ndarray) else value


def _recipe(*parts: Any) -> str:
    return digest(
        *parts, own_code("core", "planning", "navigation", "adapters", "generators", "families")
    )
