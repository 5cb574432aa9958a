"""Any of our bots as a client of a GameBots2004 server."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

from botbench.bots.loading import find_bot, load_bot, short_name
from botbench.core.errors import Failure, InputError
from botbench.core.rules import DECISION_SECONDS
from botbench.core.seeds import as_seed
from botbench.formats.files import AnyPath, check_folder
from botbench.sim.protocol import Bot, as_commands
from botbench.ut2004.client.scout import measure_map
from botbench.ut2004.codec import encode
from botbench.ut2004.link import GameOver, Link
from botbench.ut2004.outline import Outline
from botbench.ut2004.scores import Score, Scoreboard, check_seconds
from botbench.ut2004.senses import Senses
from botbench.ut2004.vocabulary import BOT_PORT, LOOPBACK, check_port, command_line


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
) -> Score:
    """Play for `seconds` of game time, or until the server ends the game, or Ctrl-C."""
    check_port("bot", port)
    check_seconds(seconds)
    check_folder(out)
    seed = as_seed(seed)
    if team not in (0, 1):
        raise InputError(f"the team must be 0 (red) or 1 (blue), not {team}")
    name = name or short_name(find_bot(bot))
    with load_bot(bot, solver) as player:
        with Link(host, port, "bot") as link:
            outline = Outline(link.handshake())
            known = measure_map(link, outline, name)
        with _blaming(name):
            player.start(known, seed)
        scoreboard = Scoreboard(outline.kind)
        senses = Senses(outline, known.islands, scoreboard.track(name))
        try:
            with suppress(GameOver, KeyboardInterrupt), Link(host, port, "bot") as link:
                link.handshake()
                link.send(encode("INIT", Name=name, Team=team, Paced=True))
                link.send(encode("CONF", VisionTime=DECISION_SECONDS))
                _play(link, senses, player, name, seconds or inf)
        finally:
            scores = scoreboard.finish(out)
    if not scores:
        raise Failure(f"the game at {host}:{port} ended before {name} had played")
    return scores[0]


def _play(link: Link, senses: Senses, bot: Bot, name: str, seconds: float) -> None:
    """A bot that has thought for long answers only the newest batch."""
    ends = inf
    while True:
        if not senses.hear(link.receive()):
            continue
        ends = min(ends, senses.time + seconds - 1e-6)
        if senses.time >= ends:
            return
        orders = ""
        if not link.has_waiting("END"):
            with _blaming(name):
                orders = "".join(map(command_line, as_commands(bot.act(senses.observe()))))
        link.send(orders + encode("PING", Done=senses.time))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Failure):
        raise
    except Exception as error:
        raise Failure(f"{name} crashed: {type(error).__name__}: {error}") from error
