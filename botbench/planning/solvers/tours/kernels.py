"""What the tour kernels share: array types and two small steps."""

from typing import Any

import numpy as np
from numba import boolean
from numba.extending import intrinsic
from numpy.typing import NDArray

from botbench.core.compiling import step

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def _count_trailing_zeros(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, True))

    return word(word), emit


lowest_bit: Any = intrinsic(_count_trailing_zeros)
"""The place of the lowest set bit of a word that has one, in one instruction."""


@step
def root_of(leader: Ints, item: int) -> int:
    """The find of union-find."""
    while leader[item] != item:
        leader[item] = leader[leader[item]]
        item = leader[item]
    return item
