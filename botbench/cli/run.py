"""`botbench run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from botbench.cli import options
from botbench.cli.output import print_json

if TYPE_CHECKING:
    from botbench.experiments.episodes.outcome import Outcome

BOT_HELP = (
    "tour, interval, planner, nearest, direct, survivor, ballistic or file.py:Class. "
    "Repeat it to have several play at once."
)
SECONDS_HELP = "Game time. By default as in the thesis: maze 150, lava 210, water and flood 120."
OUT_HELP = "Where to write each bot's CSV and chart, and replay.html."


def command(
    level: Annotated[Path, typer.Argument(metavar="LEVEL", show_default=False)],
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
