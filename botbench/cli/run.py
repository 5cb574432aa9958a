"""`botbench run` and `tournament`."""

import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from botbench.cli import experiment, options
from botbench.cli.output import print_json
from botbench.core.level_kinds import LEVEL_KINDS

if TYPE_CHECKING:
    from botbench.experiments.episodes.outcome import Outcome
    from botbench.experiments.results.scores import Tournament

BOT_HELP = (
    "tour, interval, planner, nearest, direct, survivor, ballistic; file.py or file.py:Class; "
    "a program's bot.toml; or a folder of such files. Repeat it for more."
)
SECONDS_HELP = (
    "Game time. By default "
    + ", ".join(f"{name} {kind.seconds:g}" for name, kind in LEVEL_KINDS.items())
    + "."
)
OUT_HELP = "Where to write each bot's CSV, chart, log and events, and replay.html."
DEBUG_HELP = "Play in this process, with no limits, so that breakpoint() and debuggers work."
SHOWN_CHARACTERS = 4000
"""Of the end of a bot's output, when all of it is in a log."""

Patience = Annotated[
    float, Option(metavar="S", help="Stop a bot that thinks this long about one decision.")
]


def run(
    level: Annotated[Path, Argument(metavar="LEVEL", show_default=False)],
    bots: Annotated[list[str], Option("--bot", metavar="NAME", help=BOT_HELP)],
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    seed: options.Seed = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help=OUT_HELP)] = None,
    interval: Annotated[float, Option(metavar="S", help="Game time between CSV rows.")] = 0.25,
    solver: options.Solver = "auto",
    memory: options.Memory = 4096,
    patience: Patience = 20.0,
    debug: Annotated[bool, Option("--debug", help=DEBUG_HELP)] = False,
    as_json: options.Json = False,
) -> None:
    """Play one episode in the simulator."""
    from botbench.experiments.run import run

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        outcomes = run(
            level, bots, seconds, seed, out,
            solver=solver, interval=interval, memory_mb=memory, patience=patience, debug=debug,
        )  # fmt: skip
    for outcome in outcomes:
        printed = outcome.output[-SHOWN_CHARACTERS:] if out else outcome.output
        heading = (
            "Traceback (most" if debug else f"In {outcome.bot} (most"
        )  # The fault is not ours.
        for text in filter(None, (printed, outcome.traceback.replace("Traceback (most", heading))):
            print(text.rstrip(), file=sys.stderr)
    for outcome in outcomes if as_json else sorted(outcomes, key=lambda each: -each.score):
        if as_json:
            print_json(outcome.as_json())
        else:
            print(_summary(outcome))
        if outcome.status != "finished":
            print(f"error: {outcome.bot}: {outcome.status} {outcome.message}", file=sys.stderr)
    if out and not as_json:
        print(f"Tables, charts, logs, events and replay.html are in {out}")
    raise typer.Exit(int(any(outcome.status != "finished" for outcome in outcomes)))


def _summary(outcome: "Outcome") -> str:
    causes = Counter(event.detail for event in outcome.events if event.kind == "died")
    why = ", ".join(f"{cause} {count}" for cause, count in causes.items() if cause != "respawn")
    facts = [
        f"score {outcome.score:.5g}",
        f"survived {outcome.survived:g} of {outcome.seconds:g} s",
        f"deaths {outcome.deaths}" + (f" ({why})" if why else ""),
        f"distance {outcome.distance:.0f}",
    ]
    if outcome.respawns:
        facts.append(f"respawns {outcome.respawns}")
    if outcome.captures is not None:
        facts.append(f"captures {outcome.captures}")
    if outcome.islands is not None:
        facts.append(f"islands {outcome.islands} of {outcome.reachable_islands} reachable")
    line = f"{outcome.bot}: {', '.join(facts)}"
    if outcome.bot.endswith(".toml"):  # A program thinks while the game goes on.
        return line
    thinking = f"thought for {outcome.thinking_seconds:.3f} s"
    thinking += f", at most {outcome.slowest_decision:.3f} s at a time"
    if outcome.late_decisions:
        thinking += f"; decisions over the 2 s budget: {outcome.late_decisions}"
    return f"{line}\n  {thinking}"


def tournament(
    kind: Annotated[str, Argument(metavar="KIND", help=f"One of {', '.join(LEVEL_KINDS)}.")],
    bots: Annotated[list[str], Option("--bot", metavar="NAME", help=BOT_HELP)],
    configs: options.Configs = None,
    settings: options.Settings = None,
    seeds: experiment.Seeds = 10,
    first_seed: experiment.FirstSeed = 0,
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    solver: options.Solver = "auto",
    memory: options.Memory = 4096,
    patience: Patience = 20.0,
    reuse: experiment.Reuse = False,
    rerun: experiment.Rerun = False,
    jobs: experiment.Jobs = 1,
    scheduler: experiment.Scheduler = None,
    out: experiment.Out = experiment.DEFAULT_OUT,
    as_json: options.Json = False,
) -> None:
    """Rank bots on the same levels."""
    from botbench.experiments.reporting.bot_parts import ranking_table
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
            patience=patience,
            reuse=reuse,
            rerun=rerun,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    if not as_json:
        experiment.show(ranking_table(played))
    print(*_remarks(played), sep="\n", file=sys.stderr if as_json else sys.stdout)


def _remarks(played: "Tournament") -> list[str]:
    lines = []
    for standing in played.standings:
        if failed := [run for run in standing.runs if not run.finished]:
            run = failed[0]
            others = f" and {len(failed) - 1} more" if failed[1:] else ""
            lines.append(f"{run.bot}, seed {run.seed}{others}: {run.status} {run.message}")
            lines += [f"  to repeat it: {run.command}"] if run.command else []
        if late := sum(run.late_decisions or 0 for run in standing.runs):
            lines.append(f"{standing.bot.name}: decisions over the 2 s budget: {late}")
    return [*lines, f"Chart:  {played.chart}", f"Report: {played.report}"]
