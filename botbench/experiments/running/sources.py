"""Where an experiment's instances come from: a family, a suite, or files."""

import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botbench.adapters.sources import as_problem, open_source
from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import Record, SolverRun, digest
from botbench.experiments.running.fingerprints import own_code
from botbench.families.files import is_file_source, read_each
from botbench.families.generated import FAMILIES, OVERVIEW, OVERVIEW_LADDERS, GeneratedFamily
from botbench.families.protocol import GROUP, ListedInstance, PluginFamily
from botbench.families.suite import SUITES, suite_instances
from botbench.formats.files import naming, read_bytes
from botbench.formats.levels import level_text
from botbench.formats.settings import fold
from botbench.generators.catalog import level_parameters, make_level
from botbench.planning.kinds import KINDS
from botbench.planning.plugins import find
from botbench.planning.protocol import Answer, Status
from botbench.planning.result import judge

BATCH_BYTES = 256 * 2**20
"""Problems are held in memory up to about this size."""


class Prepared(NamedTuple):
    digest: str
    content: Any
    """What a contender is run on."""
    byte_count: int
    reference: Record | None = None
    """The answer that came with it."""


class TimedProblem(NamedTuple):
    problem: Problem
    prepare_seconds: float


@dataclass(frozen=True)
class InstanceSpec:
    """An instance that is made only if a run needs it."""

    name: str
    size: int
    seed: int
    recipe: str
    """Changes with everything else that could change the instance."""
    make: Callable[[], Prepared] = field(compare=False)
    arguments: tuple[str, ...] = ()
    """What tells `botbench compare` to run it alone, if anything does."""


@dataclass(frozen=True, kw_only=True)
class Source:
    """The instances of one experiment: a ladder that solvers climb, or a list that they all run."""

    name: str
    kinds: set[str]
    size_name: str
    ladder: Sequence[int] = ()
    spec: Callable[[int, int], InstanceSpec] | None = None
    """The ladder's instance of a size and seed."""
    listed: Sequence[InstanceSpec] = ()
    settings: Mapping[str, Any] | None = None
    """None unless its levels are generated."""
    suite: str = ""
    is_plugin: bool = False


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
    return [
        InstanceSpec(f"{kind}-0-{seed}", 0, seed, recipe, partial(make, seed)) for seed in seeds
    ]


def open_sources(
    names: Sequence[Any],
    sizes: Iterable[int] | None,
    seeds: range,
    graph: str,
    settings: Sequence[Mapping[str, Any]],
    tell: Callable[[str], None],
) -> list[Source]:
    """A generated family comes once for each of the `settings`. Loose files make one source."""
    sizes = None if sizes is None else _checked_sizes(sizes)
    sources, loose = [], []
    for name in (name for index, name in enumerate(names) if name not in names[:index]):
        if isinstance(name, str) and name in FAMILIES:
            sources += [_generated(name, sizes, graph, each) for each in settings]
        elif isinstance(name, str) and name == OVERVIEW:
            for (family, ladder), each in product(OVERVIEW_LADDERS.items(), settings):
                sources.append(_generated(family, sizes or list(ladder), graph, each))
        elif isinstance(name, str) and name in SUITES:
            sources += _suite(name, sizes, seeds)
        elif not is_file_source(name):
            sources.append(_plugin(name, sizes))
        elif Path(name).is_dir():
            sources.append(_files(f"{Path(name).as_posix()}/", [Path(name)], seeds, graph, tell))
        else:
            loose.append(Path(name))
    if loose:
        sources.append(_files("files", loose, seeds, graph, tell))
    if not sources:
        raise InputError("name at least one family, suite, file or folder")
    if any(settings) and all(source.settings is None for source in sources):
        raise InputError("only built-in families have parameters to set; a plug-in takes [key=1]")
    if sizes and not any(source.ladder or source.suite for source in sources):
        raise InputError("only families and suites have sizes to choose from; leave --sizes out")
    return sources


def _generated(
    name: str, sizes: list[int] | None, graph: str, settings: Mapping[str, Any]
) -> Source:
    family: GeneratedFamily = replace(FAMILIES[name], graph=graph, settings=settings)
    level_parameters(family.level_kind, settings)
    if sizes:
        with naming(f"size {sizes[-1]}"):
            family.check_size(sizes[-1])
    conditions = level_conditions(settings)
    recipe, is_warm = _recipe(name, graph, conditions), False

    def make(size: int, seed: int) -> Prepared:
        nonlocal is_warm
        level = family.level(size, seed)
        if not is_warm:  # Loading compiled code is no part of `prepare_seconds`.
            family.pose(level)
            is_warm = True
        began = time.perf_counter()
        problem = family.pose(level)
        seconds = time.perf_counter() - began
        return _prepared(problem, seconds, Answer(Status.FEASIBLE, family.known_plan(level)))

    def spec(size: int, seed: int) -> InstanceSpec:
        words = () if "layout" in conditions else (name, "--sizes", str(size))
        label = f"{name}-{size}-{seed}"
        return InstanceSpec(label, size, seed, recipe, partial(make, size, seed), words)

    return Source(
        name=name,
        kinds={family.kind},
        size_name=family.size_name,
        ladder=sizes or family.sizes,
        spec=spec,
        settings=settings,
    )


def _plugin(name: Any, sizes: list[int] | None) -> Source:
    if isinstance(name, str) and (base := name.partition("[")[0]) in FAMILIES:
        raise InputError(f"{name}: the parameters of {base} are given with --set")
    plugin = find(name, GROUP, built_in=[*FAMILIES, OVERVIEW, *SUITES])
    family = PluginFamily(plugin)
    recipe = uuid.uuid4().hex  # Only its problems can tell whether it has changed.

    def make(size: int, seed: int) -> Prepared:
        with naming(f"{plugin.name}, size {size}, seed {seed}"):
            return _prepared(family.problem(size, seed))

    def spec(size: int, seed: int) -> InstanceSpec:
        label = f"{plugin.name.rpartition('.py:')[2]}-{size}-{seed}"
        return InstanceSpec(label, size, seed, recipe, partial(make, size, seed))

    with naming(plugin.name):
        ladder = sizes or _checked_sizes(family.sizes)
    return Source(
        name=plugin.name,
        kinds={family.kind},
        size_name=family.size_name,
        ladder=ladder,
        spec=spec,
        is_plugin=True,
    )


def _suite(name: str, sizes: list[int] | None, seeds: range) -> list[Source]:
    """One source for each of its families."""

    def make(listed: ListedInstance) -> Prepared:
        return _prepared(listed.load(), known=listed.known)

    chosen = [each for each in suite_instances(name) if not sizes or each.size in sizes]
    if not chosen:
        raise InputError(f"{name} has no instance of these sizes")
    recipe = uuid.uuid4().hex  # Its best known answers may have been improved.
    return [
        Source(
            name=family,
            kinds={members[0].load().kind},
            size_name=FAMILIES[family].size_name,
            listed=[
                InstanceSpec(each.name, each.size, each.seed + seed, recipe, partial(make, each))
                for each, seed in product(members, seeds)
            ],
            suite=name,
        )
        for family, members in grouped(chosen, lambda each: each.family).items()
    ]


def _files(
    name: str, paths: list[Path], seeds: range, graph: str, tell: Callable[[str], None]
) -> Source:
    """Every file is read now, so that a bad one is named before any run."""

    def read(file: Path) -> Prepared:
        opened = open_source(file)
        began = time.perf_counter()
        problem = as_problem(opened, graph, file)
        seconds = time.perf_counter() - began
        found = opened.certificate if isinstance(opened, Level) else None
        return _prepared(problem, seconds, Answer(Status.FEASIBLE, found.plan) if found else None)

    specs, kinds, held_bytes = [], set(), 0
    for file, made in read_each(paths, read, tell):
        problem = made.content.problem
        kinds.add(problem.kind)
        held_bytes += made.byte_count
        make = partial(read, file) if held_bytes > BATCH_BYTES else partial(Prepared._make, made)
        size, recipe = KINDS[problem.kind].size(problem), digest(made.digest, made.reference)
        words = (str(file.absolute()),) if file.is_file() else ()
        specs += [InstanceSpec(file.as_posix(), size, seed, recipe, make, words) for seed in seeds]
    size_name = " or ".join(sorted({KINDS[kind].size_name for kind in kinds}))
    return Source(name=name, kinds=kinds, size_name=size_name, listed=specs)


def _checked_sizes(sizes: Any) -> list[int]:
    given = list(sizes) if isinstance(sizes, Iterable) else []
    if not given or not all(isinstance(size, Integral) and int(size) >= 0 for size in given):
        raise InputError(f"sizes must be whole numbers from 0 up, such as 1,2,4, not {sizes!r:.60}")
    return sorted(set(map(int, given)))


def _prepared(problem: Any, seconds: float = 0.0, known: Answer | None = None) -> Prepared:
    """A known plan is checked like any other. One that is for another graph is left out."""
    values = (getattr(problem, part.name) for part in fields(problem))
    parts = [value.tobytes() if isinstance(value, np.ndarray) else value for value in values]
    checked = known and judge(problem, known)
    return Prepared(
        digest(problem.kind, *parts),
        TimedProblem(problem, seconds),
        sum(len(part) for part in parts if isinstance(part, bytes)),
        SolverRun.record_of(checked) if checked and not checked.status.is_fault else None,
    )


def _recipe(*parts: Any) -> str:
    return digest(
        *parts, own_code("core", "planning", "navigation", "adapters", "generators", "families")
    )
