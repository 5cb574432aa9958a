"""The runs of one comparison: the climb, the reference answers, and what to keep of a failure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.experiments.results.comparison import Comparison, summarise_comparison
from botbench.experiments.results.records import Experiment, Instance, Record, SolverRun
from botbench.experiments.running.jobs import Job
from botbench.experiments.running.runner import Runner, command_line
from botbench.experiments.running.solver_launcher import SolverLauncher
from botbench.experiments.running.sources import InstanceSpec, Source
from botbench.formats.files import AnyPath
from botbench.planning.kinds import KINDS, save_problem
from botbench.planning.protocol import Status


@dataclass(frozen=True)
class SolverRuns:
    """The solvers on one source."""

    experiment: Experiment
    source: Source
    launchers: list[SolverLauncher]
    referee: SolverLauncher
    seeds: range
    out: AnyPath | None
    _unsaved: dict[Path, Problem] = field(default_factory=dict)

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
            finally:
                self._save_inputs()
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

    def _save_inputs(self) -> None:
        """Between runs only: writing a large one would hold up the threads that time answers."""
        while self._unsaved:
            file, problem = self._unsaved.popitem()
            if not file.exists():
                save_problem(problem, file)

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
        is_fault = status.is_fault and status is not Status.UNAVAILABLE
        found, line = {}, None
        if self.out is not None and (is_fault or not spec.arguments):
            stem = re.sub(r"\W+", "-", spec.name)[-60:].strip("-")
            file = Path(self.out, "failed-inputs", f"{stem}-{job.instance.digest[:8]}.json")
            self._unsaved[file] = job.content.problem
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
