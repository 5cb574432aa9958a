"""Runs a game against the wall clock.

Faster than real time, a client would have less time to think than in the game. So the clock waits
for the clients that ask it to. It pays for waiting from a store of `patience` seconds, which
refills at the pace of real time: no client can make the game slower than that for long.
"""

import asyncio
from contextlib import suppress
from threading import Event
from time import perf_counter

from botbench.ut2004.server.game import TICK, Game

SLOWEST, FASTEST = 0.1, 1000.0
IDLE_SECONDS = 0.01
MOST_CATCHING_UP = 0.1
"""After a hiccup, a longer burst of ticks would give the clients no chance to react."""


async def run_clock(game: Game, seconds: float, patience: float, stop: Event) -> None:
    """The game begins when the first bot joins."""
    due, store = perf_counter(), patience
    while game.time < seconds - TICK / 2 and not stop.is_set():
        if game.paused or not game.joined:
            await asyncio.sleep(IDLE_SECONDS)
            due = perf_counter()
            continue
        if game.speed > 1:
            waited = await _wait_for_answers(game, store, stop)
            store = min(max(store - waited, 0.0) + TICK, patience)
        due = max(due + TICK / game.speed, perf_counter() - MOST_CATCHING_UP)
        await asyncio.sleep(due - perf_counter())
        if not game.paused:
            game.advance()


async def _wait_for_answers(game: Game, limit: float, stop: Event) -> float:
    began = perf_counter()
    while any(connection.is_thinking() for connection in game.connections) and not stop.is_set():
        left = began + limit - perf_counter()
        if left <= 0:
            for connection in game.connections:
                connection.lose_patience()
            break
        game.answered.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(left, 10 * IDLE_SECONDS)):
                await game.answered.wait()
    return perf_counter() - began
