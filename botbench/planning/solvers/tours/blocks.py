"""Passes over a large matrix that stay in the cache and stop on time."""

from collections.abc import Iterator

from botbench.planning.protocol import Deadline

_BLOCK_ENTRIES = 2**16
_WORK_PER_ENTRY = 0.004


class OutOfTime(Exception):
    """The deadline passed in a step that has no partial result."""


def row_blocks(size: int, deadline: Deadline) -> Iterator[slice]:
    """The rows of a square matrix, a few at a time. The first block is always given."""
    height = max(1, _BLOCK_ENTRIES // size)
    for top in range(0, size, height):
        if top and deadline.expired():
            raise OutOfTime
        deadline.spend(min(height, size - top) * size * _WORK_PER_ENTRY)
        yield slice(top, min(top + height, size))
