"""`botbench serve`."""

from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from botbench.cli import network, options
from botbench.cli.output import print_json

if TYPE_CHECKING:
    from botbench.ut2004.server import Address

HOST_HELP = "The address to listen on. There is no password: whoever reaches it controls the game."
PORT_HELP = "The bot port; 0 picks free ports."
SECONDS_HELP = "Game time, from when the first bot joins. By default, until Ctrl-C."
PATIENCE_HELP = "How long a fast game waits for a thinking `botbench connect`."


def command(
    level: Annotated[Path, Argument(metavar="LEVEL", show_default=False)],
    port: Annotated[int, Option(metavar="P", help=PORT_HELP)] = 3000,
    control_port: network.ControlPort = None,
    observer_port: network.ObserverPort = None,
    host: Annotated[str, Option(metavar="ADDRESS", help=HOST_HELP)] = "127.0.0.1",
    speed: Annotated[float, Option(metavar="X", help="Game seconds to a real second.")] = 1.0,
    patience: Annotated[float, Option(metavar="S", help=PATIENCE_HELP)] = 20.0,
    seconds: Annotated[float | None, Option(metavar="S", help=SECONDS_HELP)] = None,
    seed: options.Seed = 0,
    out: network.Out = None,
    interval: network.Interval = 0.25,
    as_json: options.Json = False,
) -> None:
    """Run the simulator as a GameBots2004 server."""
    from botbench.ut2004.server import serve

    stop = Event()

    def announce(address: "Address") -> None:
        network.stop_gently_on_signals(lambda *_: stop.set())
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
    network.print_scores(scores, out, as_json)
