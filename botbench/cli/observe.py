"""`botbench observe`."""

from botbench.cli import network, options


def command(
    port: network.Port = 3000,
    control_port: network.ControlPort = None,
    observer_port: network.ObserverPort = None,
    host: network.Host = "127.0.0.1",
    seconds: network.Seconds = None,
    out: network.Out = None,
    interval: network.Interval = 0.25,
    as_json: options.Json = False,
) -> None:
    """Record every bot on a GameBots2004 server."""
    from botbench.ut2004.observer import observe

    network.stop_gently_on_signals()
    scores = observe(
        port, host=host, control_port=control_port, observer_port=observer_port, seconds=seconds,
        out=out, interval=interval,
    )  # fmt: skip
    network.print_scores(scores, out, as_json)
