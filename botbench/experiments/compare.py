"""Solvers side by side, each climbing a ladder of sizes until it fails."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, cast

from botbench.core.errors import InputError
from botbench.core.limits import MAX_CITIES
from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.progress import Progress
from botbench.experiments.report import Report
from botbench.experiments.results.comparison import Comparison, summarise_comparison
from botbench.experiments.results.records import Experiment, SolverRun
from botbench.experiments.running.command_line import command_line
from botbench.experiments.running.instances import level_conditions, problem_supply
from botbench.experiments.running.referee import referee_runs
from botbench.experiments.running.runner import Runner, RunOptions, open_runner, seed_range
from botbench.experiments.running.solver_entrant import SolverEntrant, solver_entrants
from botbench.families.generated import Family, find_family
from botbench.formats.files import AnyPath, naming
from botbench.generators.catalog import level_parameters
from botbench.pddl import check_encoding
from botbench.planning.budget import check_budget
from botbench.planning.plugins import as_list
from botbench.supervisor.worker import DEFAULT_MEMORY_MB


def compare(
    family: str = "water",
    solvers: Any = None,
    *,
    sizes: Iterable[int] | None = None,
    seeds: int = 3,
    first_seed: int = 0,
    budget: float = THINKING_SECONDS,
    graph: str = "contracted",
    encoding: str | None = None,
    settings: Mapping[str, Any] | None = None,
    memory_mb: int = DEFAULT_MEMORY_MB,
    jobs: int = 1,
    scheduler: str | None = None,
    out: AnyPath | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare the named solvers, or all that are installed.

    With `out`, runs are stored there, those stored before are reused, and a report is written.
    """
    chosen, seed_list = find_family(family), seed_range(seeds, first_seed)
    ladder = list(chosen.sizes) if sizes is None else _checked_sizes(sizes, chosen)
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress())
    check_budget(budget)
    if encoding is not None:
        check_encoding(encoding)
    limits: dict[str, Any] = {"budget": float(budget), "encoding": encoding, "memory_mb": memory_mb}
    settings = dict(settings or {})
    conditions = limits | {"graph": graph} | level_conditions(settings)
    names = None if solvers is None else as_list(solvers)
    entrants = solver_entrants(names, chosen.problem_kind, seeds=len(seed_list), **limits)
    contenders = [entrant.contender for entrant in entrants]
    command = command_line(
        "compare",
        family,
        settings,
        solver=[contender.name for contender in contenders],
        sizes=",".join(map(str, ladder)),
        seeds=seeds,
        first_seed=first_seed or None,
        budget=budget,
        graph=graph,
        encoding=encoding,
        memory=memory_mb,
    )
    experiment = Experiment("compare", family, conditions)
    supply = problem_supply(family, graph, settings, (ladder[0], seed_list[0]))
    with open_runner(experiment, entrants, supply, command, options) as runner:
        runs = _climb(runner, entrants, ladder, seed_list, strict=sizes is not None)
        rulings = referee_runs(runner, entrants, runs)
        written = runner.finish()
    witnesses = _witnesses(written, runs) if written else []
    comparison = summarise_comparison(family, contenders, runs + witnesses + rulings)
    return (
        replace(comparison, report=written.page, chart=written.charts[0]) if written else comparison
    )


def _witnesses(written: Report, runs: list[SolverRun]) -> list[SolverRun]:
    """Other solvers' stored runs on the same instances, against which these are held too."""
    names, places = {run.solver for run in runs}, {(run.size, run.seed) for run in runs}
    stored = cast(Comparison, written.results[0]).runs
    return [run for run in stored if run.solver not in names and (run.size, run.seed) in places]


def _checked_sizes(sizes: Iterable[int], family: Family) -> list[int]:
    given = list(sizes)
    if not given or not all(isinstance(size, Integral) and size >= 0 for size in given):
        raise InputError(f"sizes must be whole numbers from 0 up, such as 1,2,4, not {given}")
    ladder = sorted(set(map(int, given)))
    with naming(f"size {ladder[-1]}"):
        if family.problem_kind == "tour" and ladder[-1] > MAX_CITIES:
            raise InputError(f"more than the limit of {MAX_CITIES:,} cities")
        level_parameters(family.level_kind, {family.size_key: ladder[-1]})
    return ladder


def _climb(
    runner: Runner, climbers: list[SolverEntrant], ladder: list[int], seeds: range, strict: bool
) -> list[SolverRun]:
    """Unless `strict`, the ladder ends early where the settings allow no larger level."""
    runs: list[SolverRun] = []
    family, progress = runner.experiment.levels, runner.progress
    for step, size in enumerate(ladder):
        progress.expect(len(runs) + len(climbers) * len(seeds) * (len(ladder) - step))
        fallen = set()
        try:
            for name, instance, record, reused in runner.run(climbers, size, seeds, f"size {size}"):
                run = SolverRun(solver=name, family=family, size=size, seed=instance.seed, **record)
                runs.append(run)
                progress.result(run, reused)
                if not run.solved:
                    fallen.add(name)
        except InputError as error:
            if strict or step == 0:
                raise
            progress.note(f"the ladder ends below size {size}: {error}")
            break
        climbers = [each for each in climbers if each.contender.name not in fallen]
        if not climbers:
            break
    progress.expect(len(runs))
    return runs
