"""Printing, for people and for programs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    # Users name solvers and bots, so brackets and colons in cells are plain text.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)
