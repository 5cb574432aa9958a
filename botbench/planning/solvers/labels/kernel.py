"""How this folder's hot loops are compiled."""

from numba import njit

# The kernels allocate nothing, and counting references to their many arrays would cost more
# than the search itself.
kernel = njit(cache=True, _nrt=False)
"""For a function that Python calls."""
step = njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For a function that only kernels call."""
view = njit(inline="always")
"""For a step that returns a slice, which needs a counted reference unless it is inlined."""
