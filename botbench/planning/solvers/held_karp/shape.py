"""The size of the table, which is known without loading Numba."""

_LOW_CITIES = 8


def table_shape(size: int) -> tuple[int, int, int]:
    """High cities, sets of the other high cities, and sets of low cities."""
    lows = min(_LOW_CITIES, size - 2)
    highs = size - 1 - lows
    return highs, 2 ** (highs - 1), 2**lows
