"""Any of our bots as a client of a GameBots2004 server."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

from botbench.bots.loading import find_bot, load_bot, short_name
from botbench.core.errors import Failure, InputError
from botbench.core.limits import as_seed
from botbench.core.rules import DECISION_SECONDS
from botbench.formats.files import AnyPath
from botbench.sim.protocol import Bot, as_commands
from botbench.ut2004.client.handshake import DeclaredMap
from botbench.ut2004.client.link import GameOver, Link
from botbench.ut2004.client.perception import Perception
from botbench.ut2004.client.probing import measure_map
from botbench.ut2004.protocol import BOT_PORT, LOOPBACK, check_port, command_line, encode
from botbench.ut2004.scoreboard import BotSummary, Scoreboard, check_recording


def connect(
    bot: Any,
    port: int = BOT_PORT,
    *,
    host: str = LOOPBACK,
    name: str | None = None,
    team: int = 0,
    solver: Any = "auto",
    seconds: float | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
) -> BotSummary:
    """Play for `seconds` of game time, or until the server ends the game, or Ctrl-C."""
    check_port("bot", port)
    check_recording(seconds, out)
    seed = as_seed(seed)
    if team not in (0, 1):
        raise InputError(f"the team must be 0 (red) or 1 (blue), not {team}")
    name = name or short_name(find_bot(bot))
    with load_bot(bot, solver) as player:
        with Link(host, port, "bot") as link:
            declared = DeclaredMap(link.handshake())
            known = measure_map(link, declared, name)
        with _blaming(name):
            player.start(known, seed)
        scoreboard = Scoreboard(declared.kind)
        perception = Perception(declared, known.islands, scoreboard.log(name))
        try:
            with suppress(GameOver, KeyboardInterrupt), Link(host, port, "bot") as link:
                link.handshake()
                link.send(encode("INIT", Name=name, Team=team, Paced=True))
                link.send(encode("CONF", VisionTime=DECISION_SECONDS))
                _play(link, perception, player, name, seconds or inf)
        finally:
            scores = scoreboard.finish(out)
    if not scores:
        raise Failure(f"the game at {host}:{port} ended before {name} had played")
    return scores[0]


def _play(link: Link, perception: Perception, bot: Bot, name: str, seconds: float) -> None:
    """A bot that has thought for long answers only the newest batch."""
    ends = inf
    while True:
        if not perception.hear(link.receive()):
            continue
        ends = min(ends, perception.time + seconds - 1e-6)
        if perception.time >= ends:
            return
        orders = ""
        if not link.has_waiting("END"):
            with _blaming(name):
                orders = "".join(map(command_line, as_commands(bot.act(perception.observe()))))
        link.send(orders + encode("PING", Done=perception.time))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Failure):
        raise
    except Exception as error:
        raise Failure(f"{name} crashed: {type(error).__name__}: {error}") from error
