"""Solvers side by side, on families that they climb size by size, on a suite, or on files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from botbench.adapters.detours import check_graph
from botbench.core.errors import InputError
from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.progress import Progress
from botbench.experiments.results.comparison import Comparison, combined, summarise_comparison
from botbench.experiments.results.records import REFEREE, Experiment, Instance, Record, SolverRun
from botbench.experiments.running.jobs import Job
from botbench.experiments.running.runner import (
    Runner,
    RunOptions,
    command_line,
    open_runner,
    seed_range,
)
from botbench.experiments.running.solver_launcher import SolverLauncher, solver_launchers
from botbench.experiments.running.sources import (
    InstanceSpec,
    Source,
    level_conditions,
    open_sources,
)
from botbench.formats.files import AnyPath
from botbench.formats.settings import fold
from botbench.pddl import check_encoding
from botbench.planning.budget import check_budget
from botbench.planning.kinds import KINDS, save_problem
from botbench.planning.plugins import as_list
from botbench.planning.protocol import Status
from botbench.planning.registry import resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB

LADDER_SEEDS = 3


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
    """Compare the named solvers, or all that are installed, on a family, a suite, a file or a
    folder, or on a list of those.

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
    launchers = solver_launchers(named, seeds=len(ladder_seeds), **limits)
    [referee] = solver_launchers([replace(resolve("auto"), name=REFEREE)])
    contests = [
        _Contest(
            _experiment(source, limits | {"graph": graph}, swept),
            source,
            [each for each in launchers if named or not each.kinds or source.kinds & {*each.kinds}],
            referee,
            ladder_seeds,
            out,
        )
        for source in sources
    ]
    command = command_line(
        "compare",
        *(str(name) if isinstance(name, AnyPath) else _class_name(name) for name in names),
        settings=settings,
        solver=[*{each.contender.name: 0 for contest in contests for each in contest.launchers}],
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
    with open_runner(options, contests[0].first_spec) as runner:
        parts: list[Comparison] = []
        for index, contest in enumerate(contests):
            elsewhere = sum(len(part.runs) for part in parts)
            elsewhere += sum(later.most_runs for later in contests[index + 1 :])
            runner.begin(contest.experiment, [*contest.launchers, referee], command)
            parts.append(contest.run(runner, elsewhere, all_sizes, strict=sizes is not None))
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
        raise InputError("sweep one parameter over some values, such as Slack=0,10,20")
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


@dataclass(frozen=True)
class _Contest:
    """The solvers on one source."""

    experiment: Experiment
    source: Source
    launchers: list[SolverLauncher]
    referee: SolverLauncher
    seeds: range
    out: AnyPath | None

    @property
    def first_spec(self) -> InstanceSpec:
        return self._specs(0)[0]

    @property
    def most_runs(self) -> int:
        return len(self.launchers) * self._instances_from(0)

    def run(self, runner: Runner, elsewhere: int, all_sizes: bool, strict: bool) -> Comparison:
        """Unless `strict`, a ladder ends early where the settings allow no larger level."""
        self._drop_changed_instances(runner)
        runs: list[SolverRun] = []
        climbers = self.launchers
        for step in range(len(self.source.ladder) or 1):
            left = len(climbers) * self._instances_from(step)
            runner.progress.expect(elsewhere + len(runs) + left)
            try:
                found = self._run_step(runner, climbers, step)
            except InputError as error:
                if strict or step == 0 or self.source.is_plugin:
                    raise
                size = self.source.ladder[step]
                runner.progress.note(f"the ladder ends below size {size}: {error}")
                break
            runs += found
            going_on = {run.solver for run in found if run.answered or all_sizes}
            if not (climbers := [each for each in climbers if each.contender.name in going_on]):
                break
        runner.progress.expect(elsewhere + len(runs))
        contenders = [each.contender for each in self.launchers]
        return summarise_comparison(
            self.experiment, contenders, runs + self._evidence(runner, runs)
        )

    def _instances_from(self, step: int) -> int:
        return len(self.source.listed) or len(self.seeds) * (len(self.source.ladder) - step)

    def _specs(self, step: int) -> Sequence[InstanceSpec]:
        if self.source.spec is None:
            return self.source.listed
        return [self.source.spec(self.source.ladder[step], seed) for seed in self.seeds]

    def _drop_changed_instances(self, runner: Runner) -> None:
        """An edit to a family also changes the sizes and seeds that this command does not run."""
        if self.source.is_plugin and self.source.spec:
            for stored in runner.store.instances(self.experiment):
                with suppress(InputError):
                    if self.source.spec(stored.size, stored.seed).make().digest == stored.digest:
                        continue
                runner.store.drop_instance(self.experiment, stored)

    def _run_step(
        self, runner: Runner, climbers: list[SolverLauncher], step: int
    ) -> list[SolverRun]:
        specs = {(spec.name, spec.seed): spec for spec in self._specs(step)}
        title = self.source.name + "".join(f", size {n}" for n in self.source.ladder[step:][:1])

        def remark(job: Job, record: Record) -> Record:
            return self._how_to_repeat(job, specs[job.instance.name, job.instance.seed], record)

        runner.keep_workers([*climbers, self.referee])
        runs = []
        for name, instance, record, reused in runner.run(climbers, specs.values(), title, remark):
            runs.append(self._as_run(name, instance, record))
            runner.progress.result(runs[-1], reused)
        if not self.source.suite:  # A suite brings its own reference answers.
            settled = self._settled(runs)
            unsettled = [spec for place, spec in specs.items() if place not in settled]
            for _ in runner.run([self.referee], unsettled, f"{title}, reference answers"):
                pass
        return runs

    def _settled(self, runs: list[SolverRun]) -> set[tuple[str, int]]:
        """The instances on which the referee, which is `auto`, would add nothing."""
        ours = {each.contender.name: each for each in self.launchers if each.plugin.is_ours}
        twins = {self.referee.plugin.target}
        if len(self.source.kinds) == 1:
            twins |= {KINDS[kind].default_solver for kind in self.source.kinds}
        as_good = {
            name
            for name, each in ours.items()
            if each.plugin.target in twins
            and not each.plugin.options
            and each.budget >= self.referee.budget
            and each.memory_mb >= self.referee.memory_mb
        }
        return {
            (run.instance, run.seed)
            for run in runs
            if run.solver in as_good or (run.solver in ours and run.status == Status.OPTIMAL)
        }

    def _evidence(self, runner: Runner, runs: list[SolverRun]) -> list[SolverRun]:
        """Reference answers and other solvers' stored runs, against which these are held too."""
        names, places = {run.solver for run in runs}, {(run.instance, run.seed) for run in runs}
        return [
            self._as_run(name, instance, record)
            for name, instance, _, record in runner.store.current_runs(self.experiment)
            if name not in names and (instance.name, instance.seed) in places
        ]

    def _as_run(self, solver: str, instance: Instance, record: Record) -> SolverRun:
        place = {"size": instance.size, "seed": instance.seed, "instance": instance.name}
        return SolverRun(solver=solver, family=self.source.name, **place, **record)

    def _how_to_repeat(self, job: Job, spec: InstanceSpec, record: Record) -> Record:
        """For a failed run, a command. Its input is saved after a fault, or if nothing names it."""
        status, launcher = Status(record["status"]), job.launcher
        if status.has_plan or status.is_proof or not isinstance(launcher, SolverLauncher):
            return {}
        usual = {
            "solver": launcher.address,
            "budget": launcher.budget,
            "memory": launcher.memory_mb,
        }
        has_run = status not in (Status.UNAVAILABLE, Status.UNSUPPORTED)
        found, line = {}, None
        if self.out is not None and has_run and (status.is_fault or not spec.arguments):
            stem = re.sub(r"\W+", "-", spec.name)[-60:].strip("-")
            file = Path(self.out, "failed-inputs", f"{stem}-{job.instance.digest[:8]}.json")
            if not file.exists():
                save_problem(job.content.problem, file)
            found["input"] = str(file.absolute())
            line = command_line("solve", found["input"], settings={}, **usual, seed=spec.seed)
        elif spec.arguments:
            line = command_line(
                "compare",
                *spec.arguments,
                settings=self.source.settings or {},
                **usual,
                seeds=1,
                first_seed=spec.seed,
                graph=self.experiment.conditions["graph"],
                rerun=True,
                out="repeated",
            )
        return found | ({"command": line} if line and launcher.address else {})
