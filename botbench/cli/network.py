"""What `serve`, `connect` and `observe` have in common."""

import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from botbench.cli.output import print_json, print_table

if TYPE_CHECKING:
    from botbench.ut2004.scores import Score

Host = Annotated[str, Option(metavar="ADDRESS", help="The server's address.")]
Port = Annotated[int, Option(metavar="P", help="The server's bot port.")]
ControlPort = Annotated[int | None, Option(metavar="P", help="By default the bot port + 1.")]
ObserverPort = Annotated[int | None, Option(metavar="P", help="By default the bot port + 2.")]
Seconds = Annotated[
    float | None, Option(metavar="S", help="Game time. By default, until the game ends or Ctrl-C.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where to write each bot's CSV and chart.")]
Interval = Annotated[float, Option(metavar="S", help="Game time between CSV rows.")]


def stop_gently_on_signals(handler: Callable[..., object] = signal.default_int_handler) -> None:
    """A job in the background, or under a scheduler, saves its results as it does on Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def print_scores(scores: Sequence["Score"], out: Path | None, as_json: bool) -> None:
    if as_json:
        for score in scores:
            print_json(score._asdict())
    elif not scores:
        print("No bot has played.")
    else:
        shown = [field for field, value in scores[0]._asdict().items() if value is not None]
        print_table(shown, ([getattr(score, field) for field in shown] for score in scores))
        if out:
            print(f"Tables and charts are in {out}")
