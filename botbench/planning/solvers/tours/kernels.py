"""How the tour kernels are compiled, and the array types that they pass around.

Kernels allocate nothing, so reference counting is off: it would cost more than most of the small
steps that take arrays.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable
from numpy.typing import NDArray

from botbench.core.compiling import cached

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

kernel = cached(**_OPTIONS)
"""For a function that Python calls."""
step = register_jitable(**_OPTIONS)
"""For a function that only kernels call. It compiles faster, having no wrapper."""
lowest_bit: Any = trailing_zeros
"""The place of the lowest set bit, in one instruction."""


@step
def root_of(leader: Ints, item: int) -> int:
    """The find of union-find."""
    while leader[item] != item:
        leader[item] = leader[leader[item]]
        item = leader[item]
    return item
