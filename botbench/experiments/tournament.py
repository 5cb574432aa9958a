"""Bots side by side, each alone on the same levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from botbench.bots.loading import find_bots, is_program, short_name
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import level_kind
from botbench.core.rules import DECISION_SECONDS
from botbench.experiments.episodes.bot_worker import PATIENCE_SECONDS, BotWorker, check_episode
from botbench.experiments.episodes.outcome import write_episode
from botbench.experiments.progress import Progress
from botbench.experiments.results.records import BotRun, Contender, Experiment, Record, digest
from botbench.experiments.results.scores import Tournament, summarise_tournament
from botbench.experiments.running.fingerprints import Snapshot, distinct, own_code
from botbench.experiments.running.jobs import Job
from botbench.experiments.running.runner import RunOptions, command_line, open_runner, seed_range
from botbench.experiments.running.solver_launcher import describe_all
from botbench.experiments.running.sources import level_conditions, level_specs
from botbench.formats.files import AnyPath
from botbench.formats.settings import fold, read_settings
from botbench.generators.catalog import level_parameters
from botbench.planning.plugins import Plugin
from botbench.planning.registry import resolve
from botbench.sim.observer import as_csv, file_stems
from botbench.supervisor.worker import DEFAULT_MEMORY_MB

_STORED_CHARACTERS = 4000
"""Of the end of a failed bot's output, for the report. All of it is in the episode's log."""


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
    patience: float = PATIENCE_SECONDS,
    reuse: bool = False,
    rerun: bool = False,
    memory_mb: int = DEFAULT_MEMORY_MB,
    jobs: int = 1,
    scheduler: str | None = None,
    out: AnyPath | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Play an episode for each bot and seed. The seed makes the level and seeds the episode.

    A folder among the `bots` stands for each submission in it. With `out`, episodes are stored
    there with their replays and logs, and a report is written. The stored episodes of built-in
    bots are reused, and those of others only to finish an interrupted command or with `reuse`.
    """
    configs, settings = list(configs), dict(settings or {})
    merged = read_settings(configs) | settings or dict(level_kind(kind).tournament_settings)
    level_parameters(kind, merged)
    seed_list = seed_range(seeds, first_seed)
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress(), reuse, rerun)
    seconds = level_kind(kind).seconds if seconds is None else float(seconds)
    check_episode(seconds)
    spec, patience = resolve(solver), float(patience)
    conditions = {"seconds": seconds, "memory_mb": memory_mb, "solver": spec.name}
    if patience != PATIENCE_SECONDS:
        conditions["patience"] = patience
    experiment = Experiment("tournament", kind, conditions | level_conditions(merged))
    folder = None if out is None else f"episodes/{experiment.label}"
    launchers = _launchers(bots, spec, _Limits(seconds, memory_mb, patience), folder)
    contenders = [launcher.contender for launcher in launchers]
    line = partial(
        command_line, "tournament", kind,
        seconds=seconds, memory=memory_mb, patience=conditions.get("patience"),
    )  # fmt: skip

    def how_to_repeat(job: Job, record: Record) -> Record:
        bot, solver = (snapshot.plugin.address for snapshot in job.launcher.snapshots)
        if record["status"] == "finished" or not (bot and solver):
            return {}
        one = {"bot": bot, "solver": solver, "seeds": 1, "first_seed": job.instance.seed}
        anywhere = {
            key: Path(value).absolute() if fold(key) == "layout" and value else value
            for key, value in merged.items()
        }
        return {"command": line(settings=anywhere, **one, rerun=True, out="repeated")}

    command = line(
        settings=settings, bot=[contender.name for contender in contenders], config=configs,
        seeds=seeds, first_seed=first_seed or None, solver=spec.name,
    )  # fmt: skip
    levels, runs = level_specs(kind, merged, seed_list), []
    with open_runner(options, levels[0]) as runner:
        runner.begin(experiment, launchers, command)
        runner.progress.expect(len(launchers) * seeds)
        for done in runner.run(launchers, levels, f"{kind} levels", how_to_repeat):
            runs.append(BotRun(bot=done.contender, seed=done.instance.seed, **done.record))
            runner.progress.result(runs[-1], done.reused)
        written = runner.finish()
    played = summarise_tournament(kind, contenders, runs)
    return replace(played, report=written.page, chart=written.charts[0]) if written else played


class _Limits(NamedTuple):
    seconds: float
    memory_mb: int
    patience: float


@dataclass(frozen=True)
class BotLauncher:
    contender: Contender
    snapshots: tuple[Snapshot, ...]
    """The bot and its solver."""
    limits: _Limits
    folder: str | None
    """Where its episodes' files go, within the output folder."""

    @property
    def worker_key(self) -> str:
        """Every episode starts clean, so one worker serves all bots."""
        return digest(self.limits, self.snapshots[1].fingerprint)

    def open(self, plugins: list[Plugin], core: int) -> BotWorker:
        bot, solver = plugins
        return BotWorker(bot, solver, self.limits.memory_mb, core, self.limits.patience)

    def run(self, worker: BotWorker, plugins: list[Plugin], content: Level, seed: int) -> Record:
        bot, solver = plugins
        worker.enter(bot, solver, strict=False)
        [outcome] = worker.play_all(content, self.limits.seconds, seed, record_plans=True)
        record = BotRun.record_of(outcome)
        if outcome.status != "finished":
            output = (outcome.output + outcome.traceback)[-_STORED_CHARACTERS:]
            record |= {"output": output, "observed": as_csv(outcome.samples())}
        if self.folder:
            [stem], folder = file_stems([short_name(self.snapshots[0].plugin)]), self.folder
            with TemporaryDirectory() as draft:
                write_episode(content, {stem: outcome}, DECISION_SECONDS, draft, charts=False)
                files = {f"{folder}/{seed}/{f.name}": f.read_bytes() for f in Path(draft).iterdir()}
            record |= {"files": files, "replay": f"{folder}/{seed}/replay.html"}
        return record


def _launchers(
    names: Any, solver: Plugin, limits: _Limits, folder: str | None
) -> list[BotLauncher]:
    bots = distinct(find_bots(names))
    if not bots:
        raise InputError("name at least one bot")
    planner = Snapshot.take(solver)
    [info] = describe_all([solver], limits.memory_mb, named=True)
    _check_all(bots, solver, limits)
    game = own_code("core", "sim", "navigation", "adapters", "bots", "experiments/episodes")
    setting = digest(game, planner.fingerprint, info.version, limits)
    launchers = []
    for bot in map(Snapshot.take, bots):
        name = bot.plugin.name
        # Bots of other commands share the folder, and may have the same short name.
        own_folder = (
            folder and f"{folder}/{file_stems([short_name(bot.plugin)])[0]}-{digest(name)[:6]}"
        )
        contender = Contender(name, digest(bot.fingerprint, setting))
        launchers.append(BotLauncher(contender, (bot, planner), limits, own_folder))
    return launchers


def _check_all(bots: list[Plugin], solver: Plugin, limits: _Limits) -> None:
    """Refuse a wrong class or option now. Any other fault is left to the bot's episodes."""
    named = [bot for bot in bots if bot.target and (bot.options or not bot.is_built_in)]
    if doubtful := bots if len(bots) == 1 and is_program(bots[0]) else named:
        with BotWorker(doubtful[0], solver, limits.memory_mb, patience=limits.patience) as worker:
            for bot in doubtful:
                worker.enter(bot, solver, strict=is_program(bot))
                worker.check()
