"""`botbench tournament`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from botbench.cli import experiment, options
from botbench.cli.run import SECONDS_HELP

if TYPE_CHECKING:
    from botbench.experiments.results.scores import Tournament

_BOT_HELP = "A bot's name or file.py:Class. Repeat it for each bot."


def command(
    kind: Annotated[str, Argument(metavar="KIND", help="maze, lava, water or flood.")],
    bots: Annotated[list[str], Option("--bot", metavar="NAME", help=_BOT_HELP)],
    configs: options.Configs = None,
    settings: options.Settings = None,
    seeds: experiment.Seeds = 10,
    first_seed: experiment.FirstSeed = 0,
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    solver: options.Solver = "auto",
    memory: options.Memory = 4096,
    jobs: experiment.Jobs = 1,
    scheduler: experiment.Scheduler = None,
    out: experiment.Out = experiment.DEFAULT_OUT,
    as_json: options.Json = False,
) -> None:
    """Compare bots on the same levels."""
    from botbench.experiments.reporting.bot_tables import score_table
    from botbench.experiments.tournament import tournament
    from botbench.formats.settings import read_settings

    with experiment.watching(as_json) as progress:
        played = tournament(
            kind,
            bots,
            settings=read_settings(None, settings),
            configs=configs or (),
            seeds=seeds,
            first_seed=first_seed,
            seconds=seconds,
            solver=solver,
            memory_mb=memory,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    if not as_json:
        experiment.show(score_table(played), wide=True)
    print(*_remarks(played), sep="\n", file=sys.stderr if as_json else sys.stdout)


def _remarks(played: "Tournament") -> list[str]:
    lines = []
    for standing in played.standings:
        if failed := [run for run in standing.runs if not run.finished]:
            run = failed[0]
            others = f" and {len(failed) - 1} more" if failed[1:] else ""
            lines.append(f"{run.bot}, seed {run.seed}{others}: {run.status} {run.message}")
        if late := sum(run.late_decisions or 0 for run in standing.runs):
            lines.append(f"{standing.bot.name}: decisions over the 2 s budget: {late}")
    return [*lines, f"Chart:  {played.chart}", f"Report: {played.report}"]
