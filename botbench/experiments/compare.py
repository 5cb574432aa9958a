"""Solvers side by side, each climbing a ladder of sizes until it fails."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import starmap
from typing import Any, cast

from botbench.core.errors import InputError
from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.progress import Progress
from botbench.experiments.report import Report
from botbench.experiments.results.comparison import Comparison, summarise_comparison
from botbench.experiments.results.records import REFEREE, Experiment, Instance, Record, SolverRun
from botbench.experiments.running.runner import (
    Runner,
    RunOptions,
    command_line,
    open_runner,
    seed_range,
)
from botbench.experiments.running.solver_launcher import SolverLauncher, solver_launchers
from botbench.experiments.running.sources import FamilySource, level_conditions
from botbench.formats.files import AnyPath
from botbench.pddl import check_encoding
from botbench.planning.budget import check_budget
from botbench.planning.plugins import as_list
from botbench.planning.protocol import Status
from botbench.planning.registry import resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB


def compare(
    family: Any = "water",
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
    seed_list, settings = seed_range(seeds, first_seed), dict(settings or {})
    source = FamilySource(family, sizes, graph, settings)
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress())
    check_budget(budget)
    if encoding is not None:
        check_encoding(encoding)
    limits: dict[str, Any] = {"budget": float(budget), "encoding": encoding, "memory_mb": memory_mb}
    conditions = limits | {"graph": graph} | level_conditions(settings)
    names = None if solvers is None else as_list(solvers)
    launchers = solver_launchers(names, source.family.kind, seeds=len(seed_list), **limits)
    contenders = [launcher.contender for launcher in launchers]
    command = command_line(
        "compare",
        source.name,
        settings=settings,
        solver=[contender.name for contender in contenders],
        sizes=",".join(map(str, source.ladder)),
        seeds=seeds,
        first_seed=first_seed or None,
        budget=budget,
        graph=graph,
        encoding=encoding,
        memory=memory_mb,
    )
    experiment = Experiment("compare", source.name, conditions, source.family.size_name)
    referee = _referee(source.family.kind)
    with open_runner(options, source.specs(source.ladder[0], seed_list[:1])[0]) as runner:
        runner.begin(experiment, [*launchers, referee], command)
        runs = _climb(runner, launchers, referee, source, seed_list, strict=sizes is not None)
        written = runner.finish()
    witnesses = _witnesses(written, runs) if written else []
    comparison = summarise_comparison(source.name, contenders, runs + witnesses)
    comparison = replace(comparison, size_name=experiment.size_name)
    return (
        replace(comparison, report=written.page, chart=written.charts[0]) if written else comparison
    )


def _witnesses(written: Report, runs: list[SolverRun]) -> list[SolverRun]:
    """Other solvers' stored runs on the same instances, against which these are held too."""
    names, places = {run.solver for run in runs}, {(run.size, run.seed) for run in runs}
    stored = cast(Comparison, written.results[0]).runs
    return [run for run in stored if run.solver not in names and (run.size, run.seed) in places]


def _climb(
    runner: Runner,
    climbers: list[SolverLauncher],
    referee: SolverLauncher,
    source: FamilySource,
    seeds: range,
    strict: bool,
) -> list[SolverRun]:
    """Unless `strict`, the ladder ends early where the settings allow no larger level."""

    def as_run(name: str, instance: Instance, record: Record, _: bool) -> SolverRun:
        place = {"family": source.name, "size": instance.size, "seed": instance.seed}
        return SolverRun(solver=name, **place, **record)

    runs: list[SolverRun] = []
    rulings: list[SolverRun] = []
    for step, size in enumerate(source.ladder):
        runner.progress.expect(len(runs) + len(climbers) * len(seeds) * (len(source.ladder) - step))
        runner.keep_workers([*climbers, referee])
        specs, rung = source.specs(size, seeds), []
        try:
            for finished in runner.run(climbers, specs, f"size {size}"):
                rung.append(as_run(*finished))
                runner.progress.result(rung[-1], finished.reused)
        except InputError as error:
            if strict or step == 0:
                raise
            runner.progress.note(f"the ladder ends below size {size}: {error}")
            break
        runs += rung
        doubtful = _unsettled(climbers, rung)
        specs = [spec for spec in specs if spec.seed in doubtful]
        rulings += starmap(as_run, runner.run([referee], specs, f"checking claims at size {size}"))
        fallen = {run.solver for run in rung if not run.solved}
        if not (climbers := [each for each in climbers if each.contender.name not in fallen]):
            break
    runner.progress.expect(len(runs))
    return runs + rulings


def _referee(kind: str) -> SolverLauncher:
    """A plan can be checked, but a proof cannot. So our own solver tries to refute a plug-in's."""
    spec = replace(resolve("auto"), name=REFEREE)
    return solver_launchers(
        [spec], kind, encoding=None, budget=THINKING_SECONDS, memory_mb=DEFAULT_MEMORY_MB, seeds=1
    )[0]


def _unsettled(launchers: list[SolverLauncher], runs: list[SolverRun]) -> set[int]:
    """The seeds with a plug-in's claim that no built-in solver has settled."""
    ours = {each.contender.name for each in launchers if each.snapshots[0].plugin.is_ours}
    proofs = [run for run in runs if Status(run.status).is_proof]
    claimed = {run.seed for run in runs if run.bound} | {run.seed for run in proofs}
    return claimed - {run.seed for run in proofs if run.solver in ours}
