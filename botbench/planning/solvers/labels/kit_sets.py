"""The sets of medkits that labels remember having used.

Sets lie in one pool, each as its size and then its medkits in rising order, and are named by their
offset. A set is drafted at the pool's free end, and stays only if `keep` is called.
"""

import numpy as np
from numpy.typing import NDArray

from botbench.planning.solvers.labels.kernel import step, view

Pool = NDArray[np.int32]
EMPTY = 0
FREE = 1
"""The slot that holds the offset of the free end."""


def clear(pool: Pool) -> None:
    pool[EMPTY], pool[FREE] = 0, FREE + 1


@view
def members(pool: Pool, kits: int) -> Pool:
    return pool[kits + 1 : kits + 1 + pool[kits]]


@step
def draft(pool: Pool) -> int:
    pool[pool[FREE]] = 0
    return pool[FREE]


@step
def include(pool: Pool, drafted: int, kit: int) -> None:
    pool[drafted] += 1
    place = drafted + pool[drafted]
    while place > drafted + 1 and pool[place - 1] > kit:
        pool[place] = pool[place - 1]
        place -= 1
    pool[place] = kit


@step
def keep(pool: Pool, drafted: int) -> int:
    if pool[drafted] == 0:
        return EMPTY
    pool[FREE] += 1 + pool[drafted]
    return drafted


@step
def signature(kits: Pool) -> int:
    """One bit for each medkit, modulo 64, which settles most comparisons of two sets."""
    bits = 0
    for kit in kits:
        bits |= 1 << (kit & 63)
    return bits


@step
def contains(values: Pool, wanted: int) -> bool:
    found = False
    for value in values:
        found |= value == wanted
    return found


@step
def shared(first: Pool, second: Pool, meter: np.void) -> int:
    """How many medkits are in both."""
    count = i = j = 0
    while i < len(first) and j < len(second):
        left, right = first[i], second[j]
        count += left == right
        i += left <= right
        j += left >= right
    meter["ticks"] += 2 * max(i, j)
    return count
