"""`botbench serve`, `connect` and `observe`."""

import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from botbench.cli import options
from botbench.cli.output import print_json, print_table

if TYPE_CHECKING:
    from botbench.ut2004.scoreboard import BotSummary
    from botbench.ut2004.server import Address

Host = Annotated[str, Option(metavar="ADDRESS", help="The server's address.")]
Port = Annotated[int, Option(metavar="P", help="The server's bot port.")]
ControlPort = Annotated[int | None, Option(metavar="P", help="By default the bot port + 1.")]
ObserverPort = Annotated[int | None, Option(metavar="P", help="By default the bot port + 2.")]
Seconds = Annotated[
    float | None, Option(metavar="S", help="Game time. By default, until the game ends or Ctrl-C.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where to write each bot's CSV and chart.")]
Interval = Annotated[float, Option(metavar="S", help="Game time between CSV rows.")]
HOST_HELP = "The address to listen on. There is no password: whoever reaches it controls the game."
PORT_HELP = "The bot port; 0 picks free ports."
SECONDS_HELP = "Game time, from when the first bot joins. By default, until Ctrl-C."
PATIENCE_HELP = "How long a fast game waits for a thinking `botbench connect`."
BOT_HELP = "A bot's name, as for `botbench run`, or file.py:Class."


def _stop_gently_on_signals(handler: Callable[..., object] = signal.default_int_handler) -> None:
    """A job in the background, or under a scheduler, saves its results as it does on Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _print_scores(scores: Sequence["BotSummary"], out: Path | None, as_json: bool) -> None:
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


def serve(
    level: Annotated[Path, Argument(metavar="LEVEL", show_default=False)],
    port: Annotated[int, Option(metavar="P", help=PORT_HELP)] = 3000,
    control_port: ControlPort = None,
    observer_port: ObserverPort = None,
    host: Annotated[str, Option(metavar="ADDRESS", help=HOST_HELP)] = "127.0.0.1",
    speed: Annotated[float, Option(metavar="X", help="Game seconds to a real second.")] = 1.0,
    patience: Annotated[float, Option(metavar="S", help=PATIENCE_HELP)] = 20.0,
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    seed: options.Seed = 0,
    out: Out = None,
    interval: Interval = 0.25,
    as_json: options.Json = False,
) -> None:
    """Run the simulator as a GameBots2004 server."""
    from botbench.ut2004.server import serve

    stop = Event()

    def announce(address: "Address") -> None:
        _stop_gently_on_signals(lambda *_: stop.set())
        if as_json:
            print_json(address._asdict())
        else:
            others = f"control port {address.control_port}, observer port {address.observer_port}"
            print(f"Listening on {address.host}:{address.port} for bots; {others}", flush=True)

    scores = serve(
        level, port, host=host, control_port=control_port, observer_port=observer_port,
        speed=speed, patience=patience, seconds=seconds, seed=seed, out=out, interval=interval,
        on_listening=announce, stop=stop,
    )  # fmt: skip
    _print_scores(scores, out, as_json)


def connect(
    bot: Annotated[str, Option(metavar="NAME", help=BOT_HELP, show_default=False)],
    port: Port = 3000,
    host: Host = "127.0.0.1",
    name: Annotated[str | None, Option(metavar="TEXT", help="Its name in the game.")] = None,
    team: Annotated[int, Option(metavar="N", help="0 is red and 1 is blue.")] = 0,
    solver: options.Solver = "auto",
    seconds: Seconds = None,
    seed: options.Seed = 0,
    out: Out = None,
    as_json: options.Json = False,
) -> None:
    """Play a bot on a GameBots2004 server."""
    from botbench.ut2004.client import connect

    _stop_gently_on_signals()
    with redirect_stdout(sys.stderr):  # What the bot prints is not part of the result.
        score = connect(
            bot, port, host=host, name=name, team=team, solver=solver, seconds=seconds, seed=seed,
            out=out,
        )  # fmt: skip
    _print_scores([score], out, as_json)


def observe(
    port: Port = 3000,
    control_port: ControlPort = None,
    observer_port: ObserverPort = None,
    host: Host = "127.0.0.1",
    seconds: Seconds = None,
    out: Out = None,
    interval: Interval = 0.25,
    as_json: options.Json = False,
) -> None:
    """Record every bot on a GameBots2004 server."""
    from botbench.ut2004.observer import observe

    _stop_gently_on_signals()
    scores = observe(
        port, host=host, control_port=control_port, observer_port=observer_port, seconds=seconds,
        out=out, interval=interval,
    )  # fmt: skip
    _print_scores(scores, out, as_json)
