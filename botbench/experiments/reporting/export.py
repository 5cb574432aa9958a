"""Stored runs as CSV."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from botbench.formats.files import replacing

FORMAT = 1
_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Text is quoted, and the byte-order mark makes Excel read it as UTF-8."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["format", *rows[0]])
        writer.writerows([FORMAT, *map(_cell, row.values())] for row in rows)


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
