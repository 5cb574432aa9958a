"""The runner behind `compare` and `tournament`: do what the store lacks, and store it."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from botbench.core.errors import InputError
from botbench.experiments.progress import Progress
from botbench.experiments.report import Report, write_report
from botbench.experiments.results.records import Experiment, Instance, Record
from botbench.experiments.results.store import FILE_NAME, Store, open_store, taking_turns
from botbench.experiments.running.cluster import Cluster
from botbench.experiments.running.jobs import Job, Launcher, Pool
from botbench.experiments.running.machine import usable_cores
from botbench.experiments.running.sources import InstanceSpec, Prepared
from botbench.formats.files import AnyPath, check_folder

MAX_SEEDS = 100_000
MAX_SEED = 2**31 - 1
RETRIED = ("crashed", "unavailable")
_BATCH_BYTES = 256 * 2**20
_BATCH_JOBS = 2000


class Finished(NamedTuple):
    contender: str
    instance: Instance
    record: Record
    reused: bool


@dataclass(frozen=True)
class RunOptions:
    """Where the runs take place and where their results go."""

    out: AnyPath | None
    jobs: int
    memory_mb: int
    scheduler: str | None
    progress: Progress

    def __post_init__(self) -> None:
        check_folder(self.out)
        if self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}")
        if self.memory_mb < 1:
            raise InputError(f"the memory limit must be above 0 MB, not {self.memory_mb}")
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError("the scheduler's address is empty")


def seed_range(count: int, first: int) -> range:
    if not isinstance(count, Integral) or not 1 <= count <= MAX_SEEDS:
        raise InputError(f"seeds must be from 1 to {MAX_SEEDS:,}, not {count}")
    if not isinstance(first, Integral) or not 0 <= first <= MAX_SEED - count:
        raise InputError(f"the first seed must be from 0 to {MAX_SEED - count:,}, not {first}")
    return range(first, first + count)


def command_line(*arguments: str, settings: Mapping[str, Any], **options: Any) -> str:
    """A `botbench` command. A list repeats its option, and None leaves it out."""
    words = ["botbench", *arguments]
    options["set"] = [f"{key}={'' if value is None else value}" for key, value in settings.items()]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)


class Runner:
    """Instances are made between batches of runs, so that making them never disturbs a clock."""

    experiment: Experiment

    def __init__(
        self, store: Store, executor: Pool | Cluster, options: RunOptions, made: dict[Any, Prepared]
    ) -> None:
        self.progress = options.progress
        self._store, self._executor, self._out, self._made = store, executor, options.out, made

    def begin(self, experiment: Experiment, launchers: Sequence[Launcher], command: str) -> None:
        self.experiment = experiment
        self._store.begin(experiment, [each.contender for each in launchers], command)

    def keep_workers(self, launchers: Iterable[Launcher]) -> None:
        """Free the memory of the others' workers."""
        self._executor.keep_only({each.contender.fingerprint for each in launchers})

    def run(
        self, launchers: Sequence[Launcher], specs: Iterable[InstanceSpec], title: str
    ) -> Iterator[Finished]:
        """Yield every contender's run on every instance, stored or new."""
        waiting = iter(specs)
        while True:
            self.progress.stage(f"{title}: making instances")
            reused, jobs = self._next_batch(launchers, waiting)
            if not reused and not jobs:
                return
            yield from reused
            if jobs:
                self.progress.running(title)
            for job, record, machine in self._executor.run(jobs):
                self._store.add_run(job.launcher.contender, job.instance, record, machine)
                yield Finished(job.launcher.contender.name, job.instance, record, reused=False)

    def finish(self) -> Report | None:
        """Stop the workers and write the report, in which the last experiment comes first."""
        self._executor.close()
        if self._out is None:
            return None
        self.progress.stage("writing the report")
        return write_report(self._store, Path(self._out))

    def _next_batch(
        self, launchers: Sequence[Launcher], specs: Iterator[InstanceSpec]
    ) -> tuple[list[Finished], list[Job]]:
        reused: list[Finished] = []
        jobs: list[Job] = []
        made, recipes, byte_count = {}, [], 0
        for spec in specs:
            instance = self._store.instance(spec.recipe, spec.size, spec.seed)
            if instance is None or len(self._stored(launchers, instance)) < len(launchers):
                made[spec] = self._made.get(spec) or spec.make()
                instance = Instance(spec.size, spec.seed, made[spec].digest)
                byte_count += made[spec].byte_count
            stored = self._stored(launchers, instance)
            reused += stored.values()
            missing = [each for each in launchers if each.contender.name not in stored]
            jobs += [Job(launcher, instance, made[spec].content) for launcher in missing]
            recipes.append((instance, spec.recipe))
            if byte_count > _BATCH_BYTES or len(jobs) >= _BATCH_JOBS:
                break
        self._made = made or self._made  # The referee may need them next.
        self._store.add_instances(self.experiment, recipes)
        return reused, jobs

    def _stored(self, launchers: Sequence[Launcher], instance: Instance) -> dict[str, Finished]:
        return {
            each.contender.name: Finished(each.contender.name, instance, record, reused=True)
            for each in launchers
            if (record := self._store.run(each.contender, instance))
            and record["status"] not in RETRIED
        }


def _open_executor(options: RunOptions) -> Pool | Cluster:
    if options.scheduler:
        return Cluster(options.scheduler, options.progress)
    if options.jobs > (cores := len(usable_cores())):
        options.progress.note(
            f"each run gets a core, so {cores} will run at once, not {options.jobs}"
        )
    return Pool(options.jobs)


@contextmanager
def open_runner(options: RunOptions, first: InstanceSpec) -> Iterator[Runner]:
    """The `first` instance is made before a new folder, so that bad parameters leave none."""
    out, made = options.out, {}
    with ExitStack() as stack:
        executor = stack.enter_context(closing(_open_executor(options)))
        if out is not None:
            if not Path(out, FILE_NAME).exists():
                made[first] = first.make()
            stack.enter_context(taking_turns(out, options.progress.note))
        yield Runner(stack.enter_context(open_store(out)), executor, options, made)
