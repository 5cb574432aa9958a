"""What the tour kernels share: array types and two small steps."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from botbench.core.compiling import step

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

lowest_bit: Any = trailing_zeros
"""The place of the lowest set bit, in one instruction."""


@step
def root_of(leader: Ints, item: int) -> int:
    """The find of union-find."""
    while leader[item] != item:
        leader[item] = leader[leader[item]]
        item = leader[item]
    return item
