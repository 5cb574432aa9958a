"""Results as tables of text, for the terminal, the report and CSV files."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from botbench.experiments.results.columns import Column
from botbench.experiments.results.records import Run
from botbench.experiments.results.statistics import Estimate
from botbench.formats.files import replacing

CSV_FORMAT = 1
_FORMULA_SIGNS = ("=", "+", "-", "@")
NOTHING = "-"
MOST_PAIRED = 12
"""Pairs grow with the square of the contenders, so only this many of the first are paired."""


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""

    def without_last_column(self) -> "Table":
        return Table(self.title, self.headers[:-1], [row[:-1] for row in self.rows], self.note)

    def transposed(self, corner: str) -> "Table":
        headers, *rows = map(list, zip(self.headers, *self.rows, strict=True))
        return Table(self.title, [corner, *headers[1:]], rows if self.rows else [], self.note)


def interval(estimate: Estimate | None, style: Callable[[float], str], mark: bool = False) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return style(estimate.value) if estimate else NOTHING
    star = " *" if mark and estimate.excludes_zero else ""
    return f"{style(estimate.value)} [{style(estimate.low)}, {style(estimate.high)}]{star}"


def pair_table(
    runs: Mapping[str, Mapping[Any, Run]], columns: Sequence[Column], note: str
) -> Table:
    """`runs` has each contender's runs by instance."""
    rows = []
    for (first, ours), (second, theirs) in combinations(list(runs.items())[:MOST_PAIRED], 2):
        if pairs := [(run, theirs[key]) for key, run in ours.items() if key in theirs]:
            cells = (interval(each.difference(pairs), each.format, mark=True) for each in columns)
            rows.append([first, second, f"{len(pairs):,}", *cells])
    note = f"Mean of A minus B with its 95% t interval, {note} A * marks an interval without zero."
    headers = ["A", "B", "Pairs", *(column.heading for column in columns)]
    return Table("Paired differences", headers, rows, note)


def write_csv(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Text is quoted, and the byte-order mark makes Excel read it as UTF-8."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["format", *rows[0]])
        writer.writerows([CSV_FORMAT, *map(_cell, row.values())] for row in rows)


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
