"""How this folder's hot loops are compiled, and run in slices."""

from collections.abc import Iterator
from typing import Any

from numba import njit

from botbench.core.compiling import cached

Work = Iterator[float]
"""A job that pauses now and then to say how much work it has done since the last pause."""

# The kernels allocate nothing, so they need not pay for counting references to their many arrays.
_UNCOUNTED: dict[str, Any] = {"_nrt": False}
# Leaving out the entry points for Python and C shortens the first run's compilation.
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

kernel = cached(**_UNCOUNTED)
"""For a function that Python calls."""
step = njit(forceinline=True, **_UNCOUNTED, **_INNER)
"""For a function that only kernels call."""
view = njit(inline="always")
"""For a step that returns a slice, which needs a counted reference unless it is inlined."""
