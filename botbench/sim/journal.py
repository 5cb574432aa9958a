"""An episode's samples and events, kept where they outlive a killed bot.

Samples go to memory that two processes share. Events are few, and go to a file as lines of JSON.
"""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import ceil
from pathlib import Path
from struct import Struct
from typing import IO, Literal, NamedTuple

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from botbench.core.rules import DECISION_SECONDS, RESPAWN_SECONDS
from botbench.sim.observer import Sample
from botbench.sim.protocol import Point

COLUMNS = (*Sample._fields, "thought", "bot")
"""`thought` is how long the bot's decision since its previous row took."""
ROW_TYPE = np.dtype([(name, "f8") for name in COLUMNS])
NOBODY = -1

_HEAD = Struct("2q")
_ROW = Struct(f"{len(COLUMNS)}d")


GameEventKind = Literal[
    "died", "picked_up", "took_flag", "captured", "flag_dropped", "flag_returned"
]


class GameEvent(NamedTuple):
    """Something that changed the game. A flag's events belong to the bot that last took it."""

    time: float
    kind: GameEventKind
    position: Point
    """Where the bot died, or where the item or the flag is."""
    detail: int | str
    """The cause of a death, the index of an item in the level, or the team whose flag it is."""

    @property
    def until(self) -> float:
        """When an item that was picked up is back."""
        return self.time + RESPAWN_SECONDS


_EVENTS = json.Decoder(tuple[int, GameEvent])


def row_count(seconds: float, interval: float) -> int:
    """The most rows that one bot can add to the journal."""
    extra = 0 if interval % DECISION_SECONDS == 0 else ceil(seconds / interval)
    return ceil(seconds / DECISION_SECONDS) + extra + 1


def journal_bytes(rows: int) -> int:
    return _HEAD.size + rows * _ROW.size


def repeated_rows(bot: int, sample: Sample, count: int) -> NDArray[np.void]:
    return np.frombuffer(bytearray(_ROW.pack(*sample, 0, bot) * count), ROW_TYPE)


class Journal:
    """Its head holds the number of rows, and the bot whose code is running."""

    def __init__(self, memory: bytearray | mmap.mmap, events: IO[bytes] | None = None) -> None:
        self._memory, self._events, self._count = memory, events or BytesIO(), 0

    def add(self, bot: int, sample: Sample, thought: float) -> None:
        offset = _HEAD.size + self._count * _ROW.size
        _ROW.pack_into(self._memory, offset, *sample, thought, bot)
        self._count += 1
        _HEAD.pack_into(self._memory, 0, self._count, bot)

    def add_rows(self, bot: int, rows: NDArray[np.void]) -> None:
        offset = _HEAD.size + self._count * _ROW.size
        self._memory[offset : offset + rows.nbytes] = rows.tobytes()
        self._count += len(rows)
        self.hand_to(bot)

    def add_event(self, bot: int, event: GameEvent) -> None:
        self._events.write(json.encode((bot, event)) + b"\n")

    def hand_to(self, bot: int) -> None:
        _HEAD.pack_into(self._memory, 0, self._count, bot)

    def head(self) -> tuple[int, int]:
        return _HEAD.unpack_from(self._memory)

    def rows_of(self, bot: int) -> NDArray[np.void]:
        rows = np.frombuffer(self._memory, ROW_TYPE, self.head()[0], _HEAD.size)
        return rows[rows["bot"] == bot]

    def events_of(self, bot: int) -> list[GameEvent]:
        """In the order of time."""
        self._events.seek(0)
        whole_lines = self._events.read().rpartition(b"\n")[0]
        events = (event for whose, event in _EVENTS.decode_lines(whole_lines) if whose == bot)
        return sorted(events, key=lambda event: event.time)


@contextmanager
def shared_journal(path: Path, rows: int | None = None) -> Iterator[Journal]:
    """Create a journal with room for so many `rows`, or else open one."""
    mode = "r+b" if rows is None else "w+b"
    with path.open(mode) as file, path.with_suffix(".events").open(mode, buffering=0) as events:
        if rows is not None:
            file.truncate(journal_bytes(rows))
        with mmap.mmap(file.fileno(), 0) as memory:
            journal = Journal(memory, events)
            if rows is not None:
                journal.hand_to(NOBODY)
            yield journal
