"""Seeds as users give them."""

from numbers import Integral

from botbench.core.errors import InputError


def as_seed(seed: object) -> int:
    """A plain int, since `random` and JSON take none of NumPy's."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
    return int(seed)
