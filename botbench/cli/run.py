"""`botbench run` and `tournament`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from botbench.cli import experiment, options
from botbench.cli.output import print_json

if TYPE_CHECKING:
    from botbench.experiments.episodes.outcome import Outcome
    from botbench.experiments.results.scores import Tournament

BOT_HELP = (
    "tour, interval, planner, nearest, direct, survivor, ballistic or file.py:Class. "
    "Repeat it for each bot."
)
SECONDS_HELP = "Game time. By default as in the thesis: maze 150, lava 210, water and flood 120."
OUT_HELP = "Where to write each bot's CSV and chart, and replay.html."


def run(
    level: Annotated[Path, Argument(metavar="LEVEL", show_default=False)],
    bots: Annotated[list[str], Option("--bot", metavar="NAME", help=BOT_HELP)],
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    seed: options.Seed = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help=OUT_HELP)] = None,
    interval: Annotated[float, Option(metavar="S", help="Game time between CSV rows.")] = 0.25,
    solver: options.Solver = "auto",
    memory: options.Memory = 4096,
    patience: Annotated[
        float, Option(metavar="S", help="Stop a bot that thinks this long about one decision.")
    ] = 20.0,
    as_json: options.Json = False,
) -> None:
    """Play one episode in the simulator."""
    from botbench.experiments.run import run

    outcomes = run(
        level, bots, seconds, seed, out,
        solver=solver, interval=interval, memory_mb=memory, patience=patience,
    )  # fmt: skip
    if printed := outcomes[0].output.rstrip():
        print(printed, file=sys.stderr)
    for outcome in outcomes:
        if as_json:
            print_json(outcome.as_json())
        else:
            print(_summary(outcome))
        if outcome.status != "finished":
            print(f"error: {outcome.bot}: {outcome.status} {outcome.message}", file=sys.stderr)
    if out and not as_json:
        print(f"Tables, charts and replay.html are in {out}")
    raise typer.Exit(int(any(outcome.status != "finished" for outcome in outcomes)))


def _summary(outcome: "Outcome") -> str:
    facts = [
        f"survived {outcome.survived:g} of {outcome.seconds:g} s",
        f"deaths {outcome.deaths}",
        f"distance {outcome.distance:.0f}",
    ]
    if outcome.captures is not None:
        facts.append(f"captures {outcome.captures}")
    if outcome.islands is not None:
        facts.append(f"islands {outcome.islands} of {outcome.reachable_islands} reachable")
    thinking = f"thought for {outcome.thinking_seconds:.3f} s"
    thinking += f", at most {outcome.slowest_decision:.3f} s at a time"
    if outcome.late_decisions:
        thinking += f"; decisions over the 2 s budget: {outcome.late_decisions}"
    return f"{outcome.bot}: {', '.join(facts)}\n  {thinking}"


def tournament(
    kind: Annotated[str, Argument(metavar="KIND", help="maze, lava, water or flood.")],
    bots: Annotated[list[str], Option("--bot", metavar="NAME", help=BOT_HELP)],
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
    from botbench.experiments.reporting.bot_parts import score_table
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
