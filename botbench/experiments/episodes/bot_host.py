"""Bots and the simulator inside their worker. `bot_worker.py` holds the other side."""

import random
import sys
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from botbench.adapters.planner import Planner
from botbench.bots.loading import kinds_to_plan
from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.planning.host import Fault, fault_from
from botbench.planning.plugins import Plugin
from botbench.sim.journal import NOBODY, Journal, shared_journal
from botbench.sim.protocol import Bot, InvalidCommand
from botbench.supervisor.channel import Channel

if TYPE_CHECKING:
    from botbench.sim.episode import Participant

JOURNAL = ".journal"
"""It lies in the worker's folder, which is removed even if the owner is killed."""


@dataclass(frozen=True)
class Request:
    bots: tuple[Plugin, ...]
    level: Level
    seconds: float
    interval: float
    seed: int
    record_plans: bool
    exits: dict[int, float]
    """When each bot leaves that has already failed in this episode; -inf if it never loaded."""


def host_bots(channel: Channel, solver: Plugin) -> None:
    """Answers each request with any `fault` messages, and then `done` or `bad_input`."""
    host, path = _EpisodeHost(channel, solver), Path(JOURNAL).absolute()
    while True:
        request = channel.receive()
        try:
            with shared_journal(path) as journal:
                reply: tuple[str, object] = "done", host.play(request, journal)
        except InputError as error:
            reply = "bad_input", str(error)
        sys.stdout.flush()
        channel.send(reply)


class _EpisodeHost:
    """The heavy imports are in here, since the owner needs only `Request` from this module."""

    def __init__(self, channel: Channel, solver: Plugin) -> None:
        self._channel, self._solver = channel, solver
        self._planner: Planner | None = None
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]

    def play(self, request: Request, journal: Journal) -> dict[int, list]:
        """Returns each bot's plans."""
        from botbench.core.survey import known_map
        from botbench.sim.episode import Participant, play_episode
        from botbench.sim.world import World, warm_up

        level = request.level
        warm_up()
        world = World(level, request.seed)
        random.seed(request.seed)
        np.random.seed(request.seed % 2**32)
        participants = []
        for number, plugin in enumerate(request.bots):
            leaves_at = request.exits.get(number, inf)
            if leaves_at >= 0 and (bot := self._load(number, plugin, level, journal)) is not None:
                player = world.join(plugin.name, team=number % 2 if level.flags else 0)
                plans: list | None = [] if request.record_plans else None
                participants.append(Participant(number, bot, player, leaves_at, plans))
        play_episode(
            world,
            known_map(level),
            participants,
            seconds=request.seconds,
            interval=request.interval,
            seed=request.seed,
            journal=journal,
            on_fault=partial(self._participant_failed, request.bots),
        )
        journal.hand_to(NOBODY)
        return {participant.number: participant.plans or [] for participant in participants}

    def _load(self, number: int, plugin: Plugin, level: Level, journal: Journal) -> Bot | None:
        try:
            journal.hand_to(number)
            kinds = kinds_to_plan(plugin, LEVEL_KINDS[level.kind].problems)
            journal.hand_to(NOBODY)
            for kind in kinds:
                self._planner = self._planner or Planner(self._solver)
                self._planner.warm_up(kind)
            journal.hand_to(number)
            return plugin.build(planner=self._planner)
        except InputError:
            raise
        except BaseException as error:
            self._channel.send(("fault", (number, _fault(error, plugin))))
            return None
        finally:
            journal.hand_to(NOBODY)

    def _participant_failed(
        self, bots: tuple[Plugin, ...], participant: "Participant", error: BaseException
    ) -> None:
        self._channel.send(("fault", (participant.number, _fault(error, bots[participant.number]))))


def _fault(error: BaseException, bot: Plugin) -> Fault:
    if isinstance(error, InvalidCommand):
        return Fault("invalid", str(error))
    if isinstance(error, InputError):
        return Fault("crashed", str(error))
    return fault_from(error, bot.file)
