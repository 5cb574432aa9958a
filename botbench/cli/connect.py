"""`botbench connect`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Option

from botbench.cli import network, options

BOT_HELP = "A bot's name, as for `botbench run`, or file.py:Class."


def command(
    bot: Annotated[str, Option(metavar="NAME", help=BOT_HELP, show_default=False)],
    port: network.Port = 3000,
    host: network.Host = "127.0.0.1",
    name: Annotated[str | None, Option(metavar="TEXT", help="Its name in the game.")] = None,
    team: Annotated[int, Option(metavar="N", help="0 is red and 1 is blue.")] = 0,
    solver: options.Solver = "auto",
    seconds: network.Seconds = None,
    seed: options.Seed = 0,
    out: network.Out = None,
    as_json: options.Json = False,
) -> None:
    """Play a bot on a GameBots2004 server."""
    from botbench.ut2004.client import connect

    network.stop_gently_on_signals()
    with redirect_stdout(sys.stderr):  # What the bot prints is not part of the result.
        score = connect(
            bot, port, host=host, name=name, team=team, solver=solver, seconds=seconds, seed=seed,
            out=out,
        )  # fmt: skip
    network.print_scores([score], out, as_json)
