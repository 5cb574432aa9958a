"""How the tour kernels are compiled, and the array types that they pass around.

Kernels allocate nothing, so reference counting is off: it would cost more than most of the small
steps that take arrays.
"""

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

kernel = njit(cache=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)
"""For a function that Python calls."""
step = register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
"""For a function that only kernels call. It compiles faster, having no wrapper."""


@step
def root_of(leader: Ints, item: int) -> int:
    """The find of union-find."""
    while leader[item] != item:
        leader[item] = leader[leader[item]]
        item = leader[item]
    return item
