"""An episode's samples in memory that two processes share, so that they outlive a killed bot."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from botbench.core.rules import DECISION_SECONDS
from botbench.sim.observer import Sample

COLUMNS = (*Sample._fields, "first_death", "thought", "bot")
"""`thought` is how long the bot's decision since its previous row took."""
ROW_TYPE = np.dtype([(name, "f8") for name in COLUMNS])
NOBODY = -1

_HEAD = Struct("2q")
_ROW = Struct(f"{len(COLUMNS)}d")


def row_count(seconds: float, interval: float) -> int:
    """The most rows that one bot can add to the journal."""
    extra = 0 if interval % DECISION_SECONDS == 0 else ceil(seconds / interval)
    return ceil(seconds / DECISION_SECONDS) + extra + 1


def journal_bytes(rows: int) -> int:
    return _HEAD.size + rows * _ROW.size


class Journal:
    """Its head holds the number of rows, and the bot whose code is running."""

    def __init__(self, memory: bytearray | mmap.mmap) -> None:
        self._memory, self._count = memory, 0

    def add(self, bot: int, sample: Sample, first_death: float, thought: float) -> None:
        offset = _HEAD.size + self._count * _ROW.size
        _ROW.pack_into(self._memory, offset, *sample, first_death, thought, bot)
        self._count += 1
        _HEAD.pack_into(self._memory, 0, self._count, bot)

    def hand_to(self, bot: int) -> None:
        _HEAD.pack_into(self._memory, 0, self._count, bot)

    def head(self) -> tuple[int, int]:
        return _HEAD.unpack_from(self._memory)

    def rows_of(self, bot: int) -> NDArray[np.void]:
        rows = np.frombuffer(self._memory, ROW_TYPE, self.head()[0], _HEAD.size)
        return rows[rows["bot"] == bot]


@contextmanager
def shared_journal(path: Path, rows: int | None = None) -> Iterator[Journal]:
    """Create a journal with room for so many `rows`, or else open one."""
    with path.open("r+b" if rows is None else "w+b") as file:
        if rows is not None:
            file.truncate(journal_bytes(rows))
        with mmap.mmap(file.fileno(), 0) as memory:
            journal = Journal(memory)
            if rows is not None:
                journal.hand_to(NOBODY)
            yield journal
