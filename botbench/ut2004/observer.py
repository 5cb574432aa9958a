"""The stand-alone observer: it records every bot on a server, with no help from the bots."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from math import inf
from threading import Thread

from botbench.core.errors import Failure
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS
from botbench.formats.files import AnyPath
from botbench.ut2004.client.handshake import DeclaredMap
from botbench.ut2004.client.link import GameOver, Link
from botbench.ut2004.client.perception import Perception
from botbench.ut2004.client.probing import measure_islands
from botbench.ut2004.protocol import BOT_PORT, LOOPBACK, Message, encode, three_ports
from botbench.ut2004.scoreboard import BotSummary, Scoreboard, check_recording

CLOSING_SECONDS = 30.0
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
) -> list[BotSummary]:
    """Record for `seconds` of game time, or until the server ends the game, or Ctrl-C.

    The control connection tells who is playing, and each player gets an observer connection.
    """
    ports = three_ports(port, control_port, observer_port)
    check_recording(seconds, out, interval)
    with Link(host, ports["control"], "control") as control:
        declared = DeclaredMap(control.handshake())
        counts_islands = LEVEL_KINDS[declared.kind].score == "islands"
        islands = measure_islands(control, declared) if counts_islands else ()
        scoreboard = Scoreboard(declared.kind, interval)
        watchers: dict[str, _Watcher] = {}
        try:
            with ExitStack() as stack, suppress(GameOver, KeyboardInterrupt):
                for message in _player_messages(control, seconds or inf):
                    bot_id = message.text("Id")
                    if message.name == "LEFT" and bot_id in watchers:
                        watchers[bot_id].close()
                    elif message.name != "LEFT" and bot_id not in watchers:
                        link = _second_link(control, host, ports["observer"])
                        perception = Perception(
                            declared, islands, scoreboard.log(message.text("Name"))
                        )
                        watchers[bot_id] = _Watcher(link, bot_id, perception)
                        stack.callback(watchers[bot_id].close)
        finally:
            scores = scoreboard.finish(out)
    for bot_id, watcher in watchers.items():
        if watcher.fault:
            raise Failure(f"the record of {bot_id} ends early: {watcher.fault}")
    return scores


def _player_messages(control: Link, seconds: float) -> Iterator[Message]:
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
    def __init__(self, link: Link, bot_id: str, perception: Perception) -> None:
        self._link, self._perception = link, perception
        wanted = {"Game": False, "Self": True, "See": False, "Special": True, "Async": True}
        self._closing, self.fault = False, ""
        link.send(encode("CONF", UpdateTime=UPDATE_SECONDS, **wanted) + encode("INIT", Id=bot_id))
        self._thread = Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self) -> None:
        try:
            with self._link, suppress(GameOver):
                while True:
                    if self._perception.hear(self._link.receive()):
                        self._perception.observe()  # Or its events would pile up.
        except Failure as error:
            self.fault = "" if self._closing else str(error)

    def close(self) -> None:
        """The server hangs up in reply, after all that it has sent."""
        self._closing = True
        self._link.send(encode("QUIT"))
        self._thread.join(CLOSING_SECONDS)
