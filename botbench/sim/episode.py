"""One episode: bots take turns to decide while the clock waits, and then the world moves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, inf
from time import perf_counter
from typing import Any

import numpy as np

from botbench.core.known_map import KnownMap
from botbench.core.rules import DECISION_SECONDS
from botbench.sim.journal import NOBODY, Journal, repeated_rows
from botbench.sim.observer import Sample
from botbench.sim.protocol import Bot, as_commands
from botbench.sim.world import Player, World

_SAME_TIME = 1e-9
_MOST_IDLE_DECISIONS = 256
"""At one go, so that the drain's hits fit in the arena's list of events."""


@dataclass(eq=False)
class Participant:
    number: int
    bot: Bot
    player: Player
    leaves_at: float = inf
    plans: list[tuple[float, np.ndarray]] | None = None
    """If given, it gets the time and points of each new `planned_route`."""
    thought: float = 0.0
    idle_until: float = 0.0
    _route: Any = field(default=None, init=False)

    def start(self, known: KnownMap, seed: int) -> None:
        began = perf_counter()
        self.bot.start(known, seed)
        self.thought += perf_counter() - began

    def decide(self) -> None:
        observation = self.player.observe()
        began = perf_counter()
        answer = self.bot.act(observation)
        commands = () if answer is None else as_commands(answer)
        self.thought += perf_counter() - began
        self.idle_until = float(getattr(self.bot, "idle_until", 0))
        for command in commands:
            self.player.command(command)
        if self.plans is not None:
            self._note_plan(self.plans, observation.time)

    def _note_plan(self, plans: list[tuple[float, np.ndarray]], time: float) -> None:
        route = getattr(self.bot, "planned_route", None)
        if route is not self._route:
            self._route = route
            with suppress(TypeError, ValueError):
                plans.append((time, np.array(() if route is None else route, float).reshape(-1, 3)))


def play_episode(
    world: World,
    known: KnownMap,
    participants: Sequence[Participant],
    *,
    seconds: float,
    interval: float,
    seed: int,
    journal: Journal,
    on_fault: Callable[[Participant, BaseException], None],
    advance: Callable[[float], None] | None = None,
) -> None:
    """A bot whose code raises leaves the world, and the others play on.

    `advance` takes the place of `world.run_until`, for a caller with work to do between decisions.
    """
    playing, moments = list(participants), _moments(seconds, interval)
    numbers = {participant.player: participant.number for participant in participants}
    world.on_event = lambda player, event: journal.add_event(numbers.get(player, NOBODY), event)
    is_alone = len(world.players) == 1 and not advance and interval % DECISION_SECONDS == 0
    for time, deciding in moments:
        if time > world.time:
            (advance or world.run_until)(time)
        for participant in playing:
            player = participant.player
            journal.add(participant.number, sample := player.sample(), participant.thought)
            participant.thought = 0.0
            if deciding and time < participant.leaves_at:
                try:
                    if time == 0:
                        participant.start(known, seed)
                    participant.decide()
                except BaseException as error:
                    participant.leaves_at = time
                    on_fault(participant, error)
            if time >= participant.leaves_at:
                world.leave(player)
                playing = [other for other in playing if other is not participant]
        if not playing:
            return
        if (
            is_alone
            and playing[0].idle_until > time
            and (passed := _pass_idle_decisions(playing[0], sample, seconds, journal))
        ):
            next(islice(moments, passed - 1, None))


def _pass_idle_decisions(
    participant: Participant, last: Sample, seconds: float, journal: Journal
) -> int:
    """Let the compiled step write the samples while the bot has nothing to decide."""
    player, world = participant.player, participant.player.world
    until = min(participant.idle_until, participant.leaves_at, seconds - DECISION_SECONDS)
    for flag in world.flags:
        until = min(until, flag.back_at - DECISION_SECONDS)
    count = ceil(min((until - world.time) / DECISION_SECONDS, _MOST_IDLE_DECISIONS)) - 1
    if count < 1 or player.events:
        return 0
    rows = repeated_rows(participant.number, last, count)
    passed = world.run_while_quiet(rows)
    journal.add_rows(participant.number, rows[:passed])
    return passed


def _moments(seconds: float, interval: float) -> Iterator[tuple[float, bool]]:
    """The times of the decisions, of the observer's samples between them, and of the end."""
    decisions = np.arange(ceil(seconds / DECISION_SECONDS)) * DECISION_SECONDS
    samples = np.arange(ceil(seconds / interval)) * interval
    is_between = (samples + _SAME_TIME) % DECISION_SECONDS > 2 * _SAME_TIME
    times = np.concatenate(
        [decisions, samples[is_between & (samples < seconds - _SAME_TIME)], [seconds]]
    )
    order = np.argsort(times, kind="stable")
    return zip(times[order].tolist(), (order < len(decisions)).tolist(), strict=True)
