"""The runner behind `compare` and `tournament`: do what the store lacks, and store it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from botbench.core.errors import InputError
from botbench.experiments.progress import Progress
from botbench.experiments.report import Report, write_report
from botbench.experiments.results.records import Experiment, Instance, Record
from botbench.experiments.results.store import FILE_NAME, Store, open_store, taking_turns
from botbench.experiments.running.instances import Supply
from botbench.experiments.running.jobs import Entrant, Executor, Job
from botbench.experiments.running.machine import usable_cores
from botbench.experiments.running.pool import Pool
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


class Runner:
    """Levels are made between batches of runs, so that making them never disturbs a clock."""

    def __init__(
        self,
        store: Store,
        experiment: Experiment,
        supply: Supply,
        options: RunOptions,
        executor: Executor,
    ) -> None:
        self.experiment, self.progress = experiment, options.progress
        self._store, self._supply, self._out, self._executor = store, supply, options.out, executor

    def run(
        self, entrants: Sequence[Entrant], size: int, seeds: Iterable[int], title: str
    ) -> Iterator[Finished]:
        """Yield every entrant's run on every seed of this size, stored or new."""
        waiting = iter(seeds)
        while True:
            self.progress.stage(f"{title}: making levels")
            reused, jobs = self._next_batch(entrants, size, waiting)
            if not reused and not jobs:
                return
            yield from reused
            if not jobs:
                continue
            self.progress.running(title)
            for job, record, machine in self._executor.run(jobs):
                self._store.add_run(job.entrant.contender, job.instance, record, machine)
                yield Finished(job.entrant.contender.name, job.instance, record, reused=False)

    def admit(self, latecomer: Entrant) -> None:
        self._store.add_contenders(self.experiment, [latecomer.contender])

    def finish(self) -> Report | None:
        """Stop the workers and write the report, in which this experiment comes first."""
        self._executor.close()
        if self._out is None:
            return None
        self.progress.stage("writing the report")
        return write_report(self._store, Path(self._out))

    def _next_batch(
        self, entrants: Sequence[Entrant], size: int, seeds: Iterator[int]
    ) -> tuple[list[Finished], list[Job]]:
        reused: list[Finished] = []
        jobs: list[Job] = []
        instances, byte_count = [], 0
        for seed in seeds:
            instance = self._store.instance(self._supply.recipe, size, seed)
            if instance is None or len(self._stored(entrants, instance)) < len(entrants):
                instance, content, weight = self._supply.make(size, seed)
                byte_count += weight
            stored = self._stored(entrants, instance)
            reused += stored.values()
            missing = [each for each in entrants if each.contender.name not in stored]
            jobs += [Job(entrant, instance, content) for entrant in missing]
            instances.append(instance)
            if byte_count > _BATCH_BYTES or len(jobs) >= _BATCH_JOBS:
                break
        self._store.add_instances(self.experiment, self._supply.recipe, instances)
        return reused, jobs

    def _stored(self, entrants: Sequence[Entrant], instance: Instance) -> dict[str, Finished]:
        records = {
            each.contender.name: self._store.run(each.contender, instance) for each in entrants
        }
        return {
            name: Finished(name, instance, record, reused=True)
            for name, record in records.items()
            if record and record["status"] not in RETRIED
        }


def _open_cluster(options: RunOptions, address: str) -> Executor:
    from botbench.experiments.running.cluster import Cluster

    return Cluster(address, options.progress)


def _open_pool(options: RunOptions) -> Executor:
    if options.jobs > (cores := len(usable_cores())):
        options.progress.note(
            f"each run gets a core, so {cores} will run at once, not {options.jobs}"
        )
    return Pool(options.jobs)


@contextmanager
def open_runner(
    experiment: Experiment,
    entrants: Sequence[Entrant],
    supply: Supply,
    command: str,
    options: RunOptions,
) -> Iterator[Runner]:
    @cache
    def tell_once() -> None:
        options.progress.note(f"waiting for the other command that is running in {options.out}")

    with ExitStack() as stack:
        executor = None
        if options.scheduler:
            executor = stack.enter_context(closing(_open_cluster(options, options.scheduler)))
        if options.out is not None:
            if not Path(options.out, FILE_NAME).exists():
                options.progress.stage("making the first level")
                supply.make(*supply.first)  # Bad parameters must leave no folder behind.
            stack.enter_context(taking_turns(Path(options.out), tell_once))
        store = stack.enter_context(open_store(options.out))
        store.begin(experiment, [entrant.contender for entrant in entrants], command)
        executor = executor or stack.enter_context(closing(_open_pool(options)))
        yield Runner(store, experiment, supply, options, executor)
