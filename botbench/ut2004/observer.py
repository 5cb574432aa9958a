"""The stand-alone observer: it records every bot on a server, with no help from the bots."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from math import inf
from threading import Thread

from botbench.core.errors import Failure
from botbench.core.rules import DECISION_SECONDS
from botbench.formats.files import AnyPath, check_folder
from botbench.sim.observer import check_interval
from botbench.ut2004.codec import Message, encode
from botbench.ut2004.link import GameOver, Link
from botbench.ut2004.outline import Outline
from botbench.ut2004.scores import Score, Scoreboard, check_seconds
from botbench.ut2004.senses import Senses
from botbench.ut2004.terrain import measure_islands
from botbench.ut2004.vocabulary import BOT_PORT, LOOPBACK, three_ports

FAREWELL_SECONDS = 30.0
UPDATE_SECONDS = 0.05
"""Short, so that a capture is seen even if its bot dies or respawns straight afterwards."""


def observe(
    port: int = BOT_PORT,
    *,
    host: str = LOOPBACK,
    control_port: int | None = None,
    observer_port: int | None = None,
    seconds: float | None = None,
    out: AnyPath | None = None,
    interval: float = DECISION_SECONDS,
) -> list[Score]:
    """Record for `seconds` of game time, or until the server ends the game, or Ctrl-C.

    The control connection tells who is playing, and each player gets an observer connection.
    """
    ports = three_ports(port, control_port, observer_port)
    check_seconds(seconds)
    check_interval(interval)
    check_folder(out)
    with Link(host, ports["control"], "control") as control:
        outline = Outline(control.handshake())
        islands = measure_islands(control, outline) if outline.kind == "lava" else ()
        scoreboard = Scoreboard(outline.kind, interval)
        watchers: dict[str, _Watcher] = {}
        try:
            with ExitStack() as stack, suppress(GameOver, KeyboardInterrupt):
                for message in _roll_calls(control, seconds or inf):
                    bot_id = message.text("Id")
                    if message.name == "LEFT" and bot_id in watchers:
                        watchers[bot_id].close()
                    elif message.name != "LEFT" and bot_id not in watchers:
                        link = _second_link(control, host, ports["observer"])
                        senses = Senses(outline, islands, scoreboard.track(message.text("Name")))
                        watchers[bot_id] = _Watcher(link, bot_id, senses)
                        stack.callback(watchers[bot_id].close)
        finally:
            scores = scoreboard.finish(out)
    for bot_id, watcher in watchers.items():
        if watcher.fault:
            raise Failure(f"the record of {bot_id} ends early: {watcher.fault}")
    return scores


def _roll_calls(control: Link, seconds: float) -> Iterator[Message]:
    """The messages that name a player who is there or has left."""
    control.send(encode("GETPLRS") + encode("STARTPLRS"))
    ends = inf
    while True:
        message = control.receive()
        if message.name in ("PLR", "JOIN", "LEFT") and not message.truth("Spectator"):
            yield message
        elif message.name == "END":
            ends = min(ends, message.number("Time") + seconds)
            if message.number("Time") >= ends:
                return


def _second_link(control: Link, host: str, port: int) -> Link:
    try:
        return Link(host, port, "observer")
    except Failure:
        if control.has_waiting("FIN"):
            raise GameOver from None
        raise


class _Watcher:
    def __init__(self, link: Link, bot_id: str, senses: Senses) -> None:
        self._link, self._senses = link, senses
        wanted = {"Game": False, "Self": True, "See": False, "Special": True, "Async": True}
        self._closing, self.fault = False, ""
        link.send(encode("CONF", UpdateTime=UPDATE_SECONDS, **wanted) + encode("INIT", Id=bot_id))
        self._thread = Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self) -> None:
        try:
            with self._link, suppress(GameOver):
                while True:
                    if self._senses.hear(self._link.receive()):
                        self._senses.observe()  # Or its events would pile up.
        except Failure as error:
            self.fault = "" if self._closing else str(error)

    def close(self) -> None:
        """The server hangs up in reply, after all that it has sent."""
        self._closing = True
        self._link.send(encode("QUIT"))
        self._thread.join(FAREWELL_SECONDS)
