"""Levels and problems too large to parse blindly.

Parsing takes seconds and gigabytes near the limits, so rows are counted in the bytes first, and a
large matrix becomes arrays a row at a time.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from botbench.core import limits
from botbench.core.errors import InputError
from botbench.formats.documents import parse_json
from botbench.formats.files import AnyPath, naming, read_bytes

_HEAD_BYTES = 2**20
"""A smaller file is simply parsed. A larger one shows its first row of distances by here."""
_BYTES_PER_DISTANCE = 32
_MOST_ROWS = {
    "distances": limits.MAX_CITIES,
    "edges": limits.MAX_EDGES,
    "medkits": limits.MAX_MEDKITS,
}
_TABLE_END = re.compile(rb"\]\s*+\]")
_ROW_END = re.compile(rb"\]\s*+,")


def read_large_json(path: AnyPath) -> Any:
    content = read_bytes(path, _size_limit(path))
    with naming(path):
        if len(content) <= _HEAD_BYTES:
            return parse_json(content)
        for key, most in _MOST_ROWS.items():
            if (span := _table(content, key)) and (rows := content.count(b"[", *span)) > most:
                raise InputError(f"{key}: {rows:,} is more than the limit of {most:,}")
        return _with_matrix(content) or parse_json(content)


def _size_limit(path: AnyPath) -> int:
    """A tour may be as large as its cities need."""
    if not Path(path).is_file():
        return limits.MAX_FILE_BYTES
    try:
        with Path(path).open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    span = _table(head, "distances")
    cities = 1 + head[slice(*span)].partition(b"]")[0].count(b",") if span else 0
    if cities > limits.MAX_CITIES:
        raise InputError(
            f"{path}: distances: {cities:,} cities is more than the limit of {limits.MAX_CITIES:,}"
        )
    return max(limits.MAX_FILE_BYTES, _BYTES_PER_DISTANCE * cities**2)


def _table(content: bytes, key: str) -> tuple[int, int] | None:
    """Where the rows under this key lie, without the brackets around them all."""
    start = re.search(rf'"{key}"\s*:\s*\[(?=\s*\[)'.encode(), content)
    if not start:
        return None
    end = _TABLE_END.search(content, start.end())
    return start.end(), end.end() - 1 if end else len(content)


def _with_matrix(content: bytes) -> dict[str, Any] | None:
    """None for any other file, and for a faulty one, whose fault the whole parser will place."""
    if not (span := _table(content, "distances")):
        return None
    start, end = span
    commas = [match.end() - 1 for match in _ROW_END.finditer(content, start, end)]
    starts, ends = [start, *(comma + 1 for comma in commas)], [*commas, end]
    try:
        document = parse_json(content[:start] + content[end:])
        if not isinstance(document, dict) or document.get("distances") != []:
            return None
        rows = [_row(content[low:high]) for low, high in zip(starts, ends, strict=True)]
    except (ValueError, RecursionError):
        return None
    return document | {"distances": rows}


def _row(text: bytes) -> Any:
    """A row with anything unusual stays a list, for `TourProblem` to judge."""
    if text.translate(None, b"0123456789.eE+-,[] \t\r\nnul"):
        return json.loads(text)
    row = np.array(json.loads(text.replace(b"null", b"Infinity")))
    is_plain = row.dtype.kind in "if" and row[np.isfinite(row)].max(initial=0) < 2**53
    return row if is_plain else json.loads(text)
