"""Printing, for people and for programs."""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_NARROWEST, _UNBOUNDED = 80, 200
_LONGEST_UNBROKEN = 28
_LEAST_WRAPPED = 10
_GAP = 3


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Only columns with long text are wrapped, if that is enough."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = _widths([headers, *texts])
    least = [width if width <= _LONGEST_UNBROKEN else _LEAST_WRAPPED for width in widths]
    fits = sum(least) + _GAP * len(least) <= _room()
    columns = (
        Column(header, overflow="fold", no_wrap=fits and width <= _LONGEST_UNBROKEN)
        for header, width in zip(headers, widths, strict=True)
    )
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False)
    for row in texts:
        table.add_row(*row)
    # Users name solvers and bots, so brackets and colons in cells are plain text.
    Console(markup=False, emoji=False, highlight=False, width=_room()).print(table)
    print()


def print_wide_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In as many parts as the terminal needs, each with the first column."""
    widths, parts = _widths([headers, *rows]), [[0]]
    for column in range(1, len(widths)):
        if parts[-1][1:] and sum(widths[i] + _GAP for i in (*parts[-1], column)) > _room():
            parts.append([0])
        parts[-1].append(column)
    for part in parts:
        print_table([headers[i] for i in part], ([row[i] for i in part] for row in rows))


def _widths(rows: list[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def _room() -> int:
    if not sys.stdout.isatty():
        return _UNBOUNDED
    return max(_NARROWEST, shutil.get_terminal_size().columns)
