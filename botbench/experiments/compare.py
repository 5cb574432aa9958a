"""Solvers side by side, on families that they climb size by size, on a suite, or on files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from botbench.adapters.detours import check_graph
from botbench.adapters.sources import is_path
from botbench.core.errors import InputError
from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.progress import Progress
from botbench.experiments.results.comparison import Comparison, combined
from botbench.experiments.results.records import REFEREE, Experiment
from botbench.experiments.running.runner import RunOptions, command_line, open_runner, seed_range
from botbench.experiments.running.solver_launcher import solver_launchers
from botbench.experiments.running.solver_runs import SolverRuns
from botbench.experiments.running.sources import Source, level_conditions, open_sources
from botbench.families.generated import OVERVIEW
from botbench.formats.files import AnyPath
from botbench.formats.settings import fold
from botbench.pddl import check_encoding
from botbench.planning.budget import check_budget
from botbench.planning.plugins import as_list
from botbench.planning.registry import resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB

LADDER_SEEDS = 3
OVERVIEW_SOLVERS = ("labels", "greedy", "fast-downward", "cp-sat", "didppy", "lama-first", "lmcut")
"""A few of each scope, so that the overview takes only a couple of minutes."""


def compare(
    family: Any = "water",
    solvers: Any = None,
    *,
    sizes: Iterable[int] | None = None,
    seeds: int | None = None,
    first_seed: int = 0,
    budget: float = THINKING_SECONDS,
    graph: str = "contracted",
    encoding: str | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    all_sizes: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    memory_mb: int = DEFAULT_MEMORY_MB,
    jobs: int = 1,
    scheduler: str | None = None,
    out: AnyPath | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare solvers on a family, a suite, a file or a folder, or on a list of those.

    By default every installed solver takes part.
    With `out`, runs are stored there, those stored before are reused, and a report is written.
    Where there are several experiments, the result is their total and has each in `parts`.
    """
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress(), reuse, rerun)
    ladder_seeds = seed_range(LADDER_SEEDS if seeds is None else seeds, first_seed)
    check_budget(budget)
    check_graph(graph)
    if encoding is not None:
        check_encoding(encoding)
    settings, sizes = dict(settings or {}), None if sizes is None else as_list(sizes)
    swept, values = _checked_sweep(sweep, settings, sizes)
    variants = [settings | {swept: value} for value in values] or [settings]
    options.progress.stage("reading the sources")
    names, listed_seeds = as_list(family), ladder_seeds[: seeds or 1]
    sources = open_sources(names, sizes, listed_seeds, graph, variants, options.progress.note)
    limits: dict[str, Any] = {"budget": float(budget), "encoding": encoding, "memory_mb": memory_mb}
    named = [] if solvers is None else as_list(solvers)
    chosen = named or (OVERVIEW_SOLVERS if names == [OVERVIEW] else None)
    launchers = solver_launchers(chosen, seeds=len(ladder_seeds), **limits)
    [referee] = solver_launchers([replace(resolve("auto"), name=REFEREE)])
    experiments = [
        SolverRuns(
            _experiment(source, limits | {"graph": graph}, swept),
            source,
            [each for each in launchers if named or not each.kinds or source.kinds & {*each.kinds}],
            referee,
            ladder_seeds,
            out,
        )
        for source in sources
    ]
    entered = [each.contender.name for planned in experiments for each in planned.launchers]
    command = command_line(
        "compare",
        *(str(name) if is_path(name) else _class_name(name) for name in names),
        settings=settings,
        solver=list(dict.fromkeys(entered)),
        sizes=sizes and ",".join(map(str, sizes)),
        sweep=f"{swept}={','.join(map(str, values))}" if swept else None,
        all=all_sizes or None,
        seeds=seeds,
        first_seed=first_seed or None,
        budget=budget,
        graph=graph,
        encoding=encoding,
        memory=memory_mb,
    )
    with open_runner(options, experiments[0].first_spec) as runner:
        parts: list[Comparison] = []
        for index, planned in enumerate(experiments):
            elsewhere = sum(len(part.runs) for part in parts)
            elsewhere += sum(later.most_runs for later in experiments[index + 1 :])
            runner.begin(planned.experiment, [*planned.launchers, referee], command)
            parts.append(planned.run(runner, elsewhere, all_sizes, strict=sizes is not None))
        written = runner.finish()
    total = combined(parts)
    return replace(total, report=written.page, chart=written.charts[0]) if written else total


def _class_name(family: Any) -> str:
    return getattr(family, "__name__", type(family).__name__)


def _checked_sweep(
    sweep: Mapping[str, Iterable[Any]] | None, settings: Mapping[str, Any], sizes: Any
) -> tuple[str, list[Any]]:
    if not sweep:
        return "", []
    key, values = next(iter(sweep.items()))
    values = list(dict.fromkeys(as_list(values)))
    if len(sweep) > 1 or not values:
        raise InputError("sweep one parameter over some values, such as Slack=0,0.1,0.2")
    if fold(key) in map(fold, settings):
        raise InputError(f"{key} is both set and swept")
    if sizes is None:
        raise InputError("a sweep is at a fixed size; give it with --sizes")
    return key, values


def _experiment(source: Source, conditions: dict[str, Any], swept: str) -> Experiment:
    conditions = conditions | level_conditions(source.settings or {})
    return Experiment(
        "compare",
        source.name,
        conditions | ({"suite": source.suite} if source.suite else {}),
        size_name=source.size_name,
        sizes=list(source.ladder),
        suite=source.suite,
        sweep=swept if source.settings else "",
    )
