"""Bots as contenders, and how each is run."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

from botbench.bots.loading import find_bot, kinds_to_plan
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.experiments.episodes.bot_worker import BotWorker
from botbench.experiments.results.records import Contender, Record, digest
from botbench.experiments.running.fingerprints import Snapshot, distinct, own_code
from botbench.experiments.running.solver_entrant import describe_all
from botbench.planning.budget import LOAD_SECONDS
from botbench.planning.plugins import Plugin
from botbench.planning.registry import resolve
from botbench.sim.observer import as_csv
from botbench.supervisor.channel import Channel
from botbench.supervisor.worker import Worker, WorkerDied


@dataclass(frozen=True)
class BotEntrant:
    contender: Contender
    snapshots: tuple[Snapshot, ...]
    """The bot and its solver."""
    seconds: float
    memory_mb: int

    def open(self, plugins: list[Plugin], core: int) -> BotWorker:
        bot, solver = plugins
        return BotWorker(bot, solver, self.memory_mb, core)

    def run(self, worker: BotWorker, content: Level, seed: int) -> Record:
        outcome = worker.play(content, self.seconds, seed)
        record = outcome.as_json()
        del record["bot"], record["seed"]
        if outcome.status != "finished":
            record |= {"output": outcome.output, "observed": as_csv(outcome.samples())}
        return record


def bot_entrants(
    names: Sequence[Any], *, solver: Any, seconds: float, memory_mb: int
) -> list[BotEntrant]:
    bots = distinct(map(find_bot, names))
    if not bots:
        raise InputError("name at least one bot")
    planner = Snapshot.take(resolve(solver))
    [info] = describe_all([planner.plugin], memory_mb, named=True)
    _check_all(bots, memory_mb)
    game = own_code("core", "sim", "navigation", "adapters", "bots")
    setting = digest(game, planner.fingerprint, info.version, seconds, memory_mb)
    return [
        BotEntrant(
            Contender(bot.plugin.name, digest(bot.fingerprint, setting)),
            (bot, planner),
            seconds,
            memory_mb,
        )
        for bot in map(Snapshot.take, bots)
    ]


def _check_all(bots: list[Plugin], memory_mb: int) -> None:
    """Refuse a wrong class or option now. Any other fault is left to the bot's episodes."""
    with ExitStack() as stack:
        doubtful = [bot for bot in bots if bot.options or not bot.is_built_in]
        workers = [
            stack.enter_context(Worker(_check, bot, memory_mb=memory_mb)) for bot in doubtful
        ]
        for worker in workers:
            with suppress(TimeoutError, WorkerDied):
                if mistake := worker.receive(LOAD_SECONDS):
                    raise InputError(mistake)


def _check(channel: Channel, bot: Plugin) -> None:
    try:
        kinds_to_plan(bot)
        bot.build(planner=None)
    except InputError as error:
        channel.send(str(error))
    else:
        channel.send(None)
