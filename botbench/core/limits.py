"""The largest inputs that we accept. docs/limits.md lists these and the rest."""

import reprlib
from numbers import Integral

from botbench.core.errors import InputError

MAX_FILE_BYTES = 128 * 2**20
MAX_CITIES = 5_000
MAX_MATRIX_BYTES = 800 * 2**20
"""Room for every digit of every distance between the most cities."""
MAX_NODES = 1_000_000
MAX_EDGES = 4_000_000
MAX_MEDKITS = 200_000
MAX_SURVIVAL_MEDKITS = 1_000
MAX_HEALTH = 10_000
MAX_EDGE_COST = 10**12
MAX_COORDINATE = 10**9
MAX_BUDGET_SECONDS = 7 * 24 * 3600
MAX_FLOORS = 32


def whole_number(name: str, value: object) -> int:
    """A plain int, from one of NumPy's or from a float such as 100.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    raise InputError(f"{name}: expected a whole number, not {reprlib.repr(value)}")


def as_seed(seed: object) -> int:
    """A plain int, since `random` and JSON take none of NumPy's."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
    return int(seed)
