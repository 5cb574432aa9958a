"""The runner behind `compare` and `tournament`: do what the store lacks, and store it."""

import shlex
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from botbench.core.errors import InputError
from botbench.experiments.progress import Progress
from botbench.experiments.report import Report, write_report
from botbench.experiments.results.records import (
    REFERENCE,
    Contender,
    Experiment,
    Instance,
    Record,
    digest,
)
from botbench.experiments.results.store import FILE_NAME, Store, open_store, taking_turns
from botbench.experiments.running.cluster import Cluster
from botbench.experiments.running.jobs import Done, Job, Launcher, Pool
from botbench.experiments.running.machine import usable_cores
from botbench.experiments.running.sources import BATCH_BYTES, InstanceSpec, Prepared
from botbench.formats.files import AnyPath, check_folder, replacing
from botbench.planning.protocol import Status

MAX_SEEDS = 100_000
MAX_SEED = 2**31 - 1
RETRIED = ("crashed", "unavailable")
_TRIES, _TRIES_WHEN_BUSY = 3, 2
_BATCH_JOBS = 2000
_Made = dict[InstanceSpec, Prepared]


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
    reuse: bool = False
    """Take a plug-in's stored runs, as those of our own code are taken."""
    rerun: bool = False
    """Take no stored run."""

    def __post_init__(self) -> None:
        if self.reuse and self.rerun:
            raise InputError("give --reuse or --rerun, not both")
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
    """A `botbench` command. A list repeats its option, True is a flag and None leaves it out."""
    words = ["botbench", *arguments]
    options["set"] = [f"{key}={'' if value is None else value}" for key, value in settings.items()]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


class Runner:
    """Instances are made between batches of runs, so that making them never disturbs a clock."""

    experiment: Experiment

    def __init__(
        self, store: Store, executor: Pool | Cluster, options: RunOptions, made: _Made
    ) -> None:
        self.store, self.progress = store, options.progress
        self._executor, self._options, self._made = executor, options, made
        self._entered: dict[str, Contender] = {}
        self._command = ""
        self._disturbed = 0

    def begin(self, experiment: Experiment, launchers: Sequence[Launcher], command: str) -> None:
        """Start on an experiment. A command may have several."""
        self.experiment, self._command = experiment, command
        self._entered = {each.contender.name: self._entry(each) for each in launchers}
        if experiment.kind == "compare":
            self._entered[REFERENCE] = Contender(REFERENCE, digest(REFERENCE, experiment.suite))
        self.store.begin(experiment, self._entered.values(), command)
        self.progress.begin(experiment)

    def keep_workers(self, launchers: Iterable[Launcher]) -> None:
        """Free the memory of the others' workers."""
        self._executor.keep_only({each.worker_key for each in launchers})

    def run(
        self,
        launchers: Sequence[Launcher],
        specs: Iterable[InstanceSpec],
        title: str,
        remark: Callable[[Job, Record], Record] = lambda job, record: {},
    ) -> Iterator[Finished]:
        """Yield every contender's run on every instance. `remark` adds to each new record."""
        waiting = iter(specs)
        while True:
            self.progress.stage(f"{title}: making instances")
            reused, jobs = self._next_batch(launchers, waiting)
            if not reused and not jobs:
                return
            yield from reused
            if jobs:
                self.progress.running(title)
            for job, record, machine in self._undisturbed(jobs):
                name, record = job.launcher.contender.name, record | remark(job, record)
                self._write(record.pop("files", {}))
                self.store.add_run(self._entered[name], job.instance, record, machine)
                yield Finished(name, job.instance, record, reused=False)

    def finish(self) -> Report | None:
        """Stop the workers and write the report, in which the last experiment comes first."""
        self._executor.close()
        written = None
        if self._options.out is not None:
            self.progress.stage("writing the report")
            written = write_report(self.store, Path(self._options.out))
        self.store.finish(self._command)
        if self._disturbed:
            self.progress.note(
                f"the machine is too busy: {self._disturbed:,} of the runs stayed disturbed by "
                "other processes, and count as no solver's failure; repeat the command when it "
                "is idle"
            )
        return written

    def _entry(self, launcher: Launcher) -> Contender:
        """A plug-in enters under a new fingerprint each time, which no stored run has."""
        contender = launcher.contender
        if all(snapshot.plugin.is_ours for snapshot in launcher.snapshots):
            return contender
        last, unfinished = self.store.last_entry(self.experiment, contender.name)
        if last.startswith(contender.fingerprint) and not self._options.rerun:
            if self._options.reuse or unfinished == self._command:
                return replace(contender, fingerprint=last)
            self.progress.note(f"{contender.name} runs again; --reuse would keep its stored runs")
        return replace(contender, fingerprint=f"{contender.fingerprint}-{uuid.uuid4().hex[:8]}")

    def _next_batch(
        self, launchers: Sequence[Launcher], specs: Iterator[InstanceSpec]
    ) -> tuple[list[Finished], list[Job]]:
        reused: list[Finished] = []
        jobs: list[Job] = []
        made, recipes, byte_count = {}, [], 0
        for spec in specs:
            instance = self.store.instance(spec.recipe, spec.name, spec.seed)
            stored = self._stored(launchers, instance) if instance else {}
            if instance is None or len(stored) < len(launchers):
                made[spec] = self._made.get(spec) or spec.make()
                instance = self._admit(spec, made[spec])
                stored = self._stored(launchers, instance)
                byte_count += made[spec].byte_count
            reused += stored.values()
            missing = [each for each in launchers if each.contender.name not in stored]
            jobs += [Job(launcher, instance, made[spec].content) for launcher in missing]
            recipes.append((instance, spec.recipe))
            if byte_count > BATCH_BYTES or len(jobs) >= _BATCH_JOBS:
                break
        self._made = made or self._made  # The referee may need them next.
        self.store.add_instances(self.experiment, recipes)
        return reused, jobs

    def _admit(self, spec: InstanceSpec, made: Prepared) -> Instance:
        instance = Instance(spec.size, spec.seed, made.digest, spec.name)
        if made.reference:
            self.store.add_run(self._entered[REFERENCE], instance, made.reference, {})
        return instance

    def _stored(self, launchers: Sequence[Launcher], instance: Instance) -> dict[str, Finished]:
        names = [] if self._options.rerun else [each.contender.name for each in launchers]
        return {
            name: Finished(name, instance, record, reused=True)
            for name in names
            if (record := self.store.run(self._entered[name], instance))
            and record["status"] not in RETRIED
            and not record.get("disturbed")
        }

    def _undisturbed(self, jobs: list[Job]) -> Iterator[Done]:
        """A disturbed run is tried again after the others, by when the load may have passed."""
        answered: dict[Job, Done] = {}
        for tries_left in reversed(range(_TRIES_WHEN_BUSY if self._disturbed else _TRIES)):
            again = []
            for done in self._executor.run(jobs):
                if not done.record.get("disturbed"):
                    yield done
                    continue
                if done.record["status"] != Status.DISTURBED:
                    answered[done.job] = done
                if tries_left:
                    again.append(done.job)
                    continue
                if not self._disturbed:
                    self.progress.note("the machine is too busy: other processes take the cores")
                self._disturbed += 1
                yield answered.get(done.job, done)
            jobs = again
            if jobs and isinstance(self._executor, Pool):
                self._executor.leave_busy_cores()

    def _write(self, files: Mapping[str, bytes]) -> None:
        if self._options.out is not None:
            for name, content in files.items():
                with replacing(Path(self._options.out, name)) as draft:
                    draft.write_bytes(content)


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
