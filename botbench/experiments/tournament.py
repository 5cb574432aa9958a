"""Bots side by side, each alone on the same levels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from botbench.experiments.episodes.bot_worker import THESIS_SECONDS, check_episode
from botbench.experiments.progress import Progress
from botbench.experiments.results.records import BotRun, Experiment
from botbench.experiments.results.scores import Tournament, summarise_tournament
from botbench.experiments.running.bot_entrant import bot_entrants
from botbench.experiments.running.command_line import command_line
from botbench.experiments.running.instances import level_conditions, level_supply
from botbench.experiments.running.runner import RunOptions, open_runner, seed_range
from botbench.formats.files import AnyPath
from botbench.generators.catalog import level_parameters, read_settings
from botbench.planning.plugins import as_list
from botbench.planning.registry import resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB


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
    options = RunOptions(out, jobs, memory_mb, scheduler, progress or Progress())
    seconds = THESIS_SECONDS[kind] if seconds is None else float(seconds)
    check_episode(seconds)
    limits: dict[str, Any] = {"seconds": seconds, "memory_mb": memory_mb}
    spec = resolve(solver)
    entrants = bot_entrants(as_list(bots), solver=spec, **limits)
    contenders = [entrant.contender for entrant in entrants]
    command = command_line(
        "tournament",
        kind,
        settings,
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
    supply, runs = level_supply(kind, merged, seed_list[0]), []
    with open_runner(experiment, entrants, supply, command, options) as runner:
        runner.progress.expect(len(entrants) * seeds)
        for name, instance, record, reused in runner.run(entrants, 0, seed_list, f"{kind} levels"):
            runs.append(BotRun(bot=name, seed=instance.seed, **record))
            runner.progress.result(runs[-1], reused)
        written = runner.finish()
    played = summarise_tournament(kind, contenders, runs)
    return replace(played, report=written.page, chart=written.charts[0]) if written else played
