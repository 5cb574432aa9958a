"""Bots side by side, each alone on the same levels."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from botbench.bots.loading import find_bot, kinds_to_plan
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.experiments.episodes.bot_worker import BotWorker, check_episode
from botbench.experiments.progress import Progress
from botbench.experiments.results.records import BotRun, Contender, Experiment, Record, digest
from botbench.experiments.results.scores import Tournament, summarise_tournament
from botbench.experiments.running.fingerprints import Snapshot, distinct, own_code
from botbench.experiments.running.runner import RunOptions, command_line, open_runner, seed_range
from botbench.experiments.running.solver_launcher import describe_all
from botbench.experiments.running.sources import level_conditions, level_specs
from botbench.formats.files import AnyPath
from botbench.formats.settings import read_settings
from botbench.generators.catalog import level_parameters
from botbench.planning.budget import LOAD_SECONDS
from botbench.planning.plugins import Plugin, as_list
from botbench.planning.registry import resolve
from botbench.sim.observer import as_csv
from botbench.supervisor.channel import Channel
from botbench.supervisor.worker import DEFAULT_MEMORY_MB, Worker, WorkerDied


def tournament(
    kind: str,
    bots: Any,
    *,
    settings: Mapping[str, Any] | None = None,
    configs: Iterable[AnyPath] = (),
    seeds: int = 10,
    first_seed: int = 0,
    seconds: float | None = None,
    solver: Any = "auto",
    reuse: bool = False,
    rerun: bool = False,
    memory_mb: int = DEFAULT_MEMORY_MB,
    jobs: int = 1,
    scheduler: str | None = None,
    out: AnyPath | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Play an episode for each bot and seed. The seed makes the level and seeds the episode.

    With `out`, episodes are stored there, those stored before are reused, and a report is written.
    """
    configs, settings = list(configs), dict(settings or {})
    merged = read_settings(configs) | settings
    level_parameters(kind, merged)
    seed_list = seed_range(seeds, first_seed)
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress(), reuse, rerun)
    seconds = LEVEL_KINDS[kind].seconds if seconds is None else float(seconds)
    check_episode(seconds)
    limits: dict[str, Any] = {"seconds": seconds, "memory_mb": memory_mb}
    spec = resolve(solver)
    launchers = _launchers(as_list(bots), solver=spec, **limits)
    contenders = [launcher.contender for launcher in launchers]
    command = command_line(
        "tournament",
        kind,
        settings=settings,
        bot=[contender.name for contender in contenders],
        config=configs,
        seeds=seeds,
        first_seed=first_seed or None,
        seconds=seconds,
        solver=spec.name,
        memory=memory_mb,
    )
    conditions = limits | {"solver": spec.name} | level_conditions(merged)
    experiment = Experiment("tournament", kind, conditions)
    levels, runs = level_specs(kind, merged, seed_list), []
    with open_runner(options, levels[0]) as runner:
        runner.begin(experiment, launchers, command)
        runner.progress.expect(len(launchers) * seeds)
        for name, instance, record, reused in runner.run(launchers, levels, f"{kind} levels"):
            runs.append(BotRun(bot=name, seed=instance.seed, **record))
            runner.progress.result(runs[-1], reused)
        written = runner.finish()
    played = summarise_tournament(kind, contenders, runs)
    return replace(played, report=written.page, chart=written.charts[0]) if written else played


@dataclass(frozen=True)
class BotLauncher:
    contender: Contender
    snapshots: tuple[Snapshot, ...]
    """The bot and its solver."""
    seconds: float
    memory_mb: int

    @property
    def worker_key(self) -> str:
        return self.contender.fingerprint

    def open(self, plugins: list[Plugin], core: int) -> BotWorker:
        bot, solver = plugins
        return BotWorker(bot, solver, self.memory_mb, core)

    def run(self, worker: BotWorker, plugins: list[Plugin], content: Level, seed: int) -> Record:
        outcome = worker.play(content, self.seconds, seed)
        record = outcome.as_json()
        del record["bot"], record["seed"]
        if outcome.status != "finished":
            record |= {"output": outcome.output, "observed": as_csv(outcome.samples())}
        return record


def _launchers(
    names: Sequence[Any], *, solver: Any, seconds: float, memory_mb: int
) -> list[BotLauncher]:
    bots = distinct(map(find_bot, names))
    if not bots:
        raise InputError("name at least one bot")
    planner = Snapshot.take(resolve(solver))
    [info] = describe_all([planner.plugin], memory_mb, named=True)
    _check_all(bots, memory_mb)
    game = own_code("core", "sim", "navigation", "adapters", "bots")
    setting = digest(game, planner.fingerprint, info.version, seconds, memory_mb)
    return [
        BotLauncher(
            Contender(bot.plugin.name, digest(bot.fingerprint, setting)),
            (bot, planner),
            seconds,
            memory_mb,
        )
        for bot in map(Snapshot.take, bots)
    ]


def _check_all(bots: list[Plugin], memory_mb: int) -> None:
    """Refuse a wrong class or option now. Any other fault is left to the bot's episodes."""
    with ExitStack() as stack:
        doubtful = [bot for bot in bots if bot.options or not bot.is_built_in]
        workers = [
            stack.enter_context(Worker(_check, bot, memory_mb=memory_mb)) for bot in doubtful
        ]
        for worker in workers:
            with suppress(TimeoutError, WorkerDied):
                if mistake := worker.receive(LOAD_SECONDS):
                    raise InputError(mistake)


def _check(channel: Channel, bot: Plugin) -> None:
    try:
        kinds_to_plan(bot)
        bot.build(planner=None)
    except InputError as error:
        channel.send(str(error))
    else:
        channel.send(None)
