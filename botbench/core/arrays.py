"""NumPy tables that pydantic can read from JSON and write back."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

from botbench.core.limits import MAX_COORDINATE


def _table(columns: int, dtype: type) -> PlainValidator:
    def convert(rows: Any) -> NDArray[Any]:
        try:
            table = np.asarray(rows)
        except ValueError:
            raise ValueError(f"every row needs {columns} numbers") from None
        if table.shape == (0,):
            table = np.empty((0, columns), dtype)
        if table.dtype.kind not in "iuf" or table.shape[1:] != (columns,):
            raise ValueError(f"every row needs {columns} numbers")
        if not (np.abs(table) <= MAX_COORDINATE).all():
            raise ValueError(f"numbers must lie within {MAX_COORDINATE:,} of zero")
        converted: NDArray[Any] = np.ascontiguousarray(table, dtype)
        if (converted != table).any():
            raise ValueError("expected whole numbers")
        return converted

    return PlainValidator(convert)


_AS_LISTS = PlainSerializer(np.ndarray.tolist)

Points = Annotated[NDArray[np.float64], _table(3, np.float64), _AS_LISTS]
"""Rows of x, y, z."""
Boxes = Annotated[NDArray[np.float64], _table(6, np.float64), _AS_LISTS]
"""Rows of low x, y, z and high x, y, z."""
Links = Annotated[NDArray[np.int64], _table(3, np.int64), _AS_LISTS]
"""Rows of from, to and a `Travel` code."""
