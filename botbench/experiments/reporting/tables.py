"""Results as tables of text: for the terminal, the page, CSV and LaTeX."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from botbench.experiments.results.columns import NOTHING, Cell, Column
from botbench.experiments.results.statistics import Estimate, paired
from botbench.formats.files import replacing

CSV_FORMAT = 1
MOST_PAIRED = 12
"""Pairs grow with the square of the contenders, so only this many of the first are paired."""

_FORMULA_SIGNS = ("=", "+", "-", "@")
_WIDEST_COLUMN, _COLUMN_GAP = 24, 2
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # After a line break they would be its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    folded: bool = False
    """Whether the page shows it only on request."""

    @property
    def name(self) -> str:
        """For its files: the title up to its first comma or colon."""
        return "-".join(re.findall("[a-z0-9]+", re.split("[,:]", self.title)[0].lower())[:5])

    @property
    def name_column(self) -> int:
        """The column that says what a row is about."""
        return int(self.headers[0] == "Rank")

    def transposed(self, corner: str) -> "Table":
        headers, *rows = map(list, zip(self.headers, *self.rows, strict=True))
        return replace(self, headers=[corner, *headers[1:]], rows=rows if self.rows else [])

    def first_rows(self, count: int) -> "Table":
        return replace(self, rows=self.rows[:count])

    def split(self, width: int) -> Iterator["Table"]:
        """Even parts of about so many characters across, each with the rows' names."""
        widths = [
            min(max(map(len, [*header.split(), *cells, ""])), _WIDEST_COLUMN) + _COLUMN_GAP
            for header, *cells in zip(self.headers, *self.rows, strict=True)
        ]
        names = list(range(self.name_column + 1))
        room = width - sum(widths[i] for i in names)
        ends = np.cumsum(widths[len(names) :])
        count = math.ceil(ends[-1] / room)
        middles = (ends - np.array(widths[len(names) :]) / 2) * count // ends[-1]
        parts = [[*names, *(len(names) + np.flatnonzero(middles == n))] for n in np.unique(middles)]
        for part in parts:
            headers, *rows = ([row[i] for i in part] for row in (self.headers, *self.rows))
            yield replace(self, headers=headers, rows=rows)

    def as_latex(self) -> str:
        """A `tabular` that needs no package."""

        def line(cells: Iterable[str]) -> str:
            return " & ".join(printable(cell).translate(_LATEX) for cell in cells) + r" \\"

        names = self.name_column + 1
        lines = [
            f"% {printable(self.title)}. {printable(self.note)}".rstrip(),
            rf"\begin{{tabular}}{{{'l' * names}{'r' * (len(self.headers) - names)}}}",
            *(r"\hline", line(self.headers), r"\hline", *map(line, self.rows), r"\hline"),
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """Users name solvers, bots and files, so a name may hold anything."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def interval(estimate: Estimate | None, style: Callable[[float], str], mark: bool = False) -> str:
    if estimate is None:
        return NOTHING
    star = " *" if mark and estimate.excludes_zero else ""
    if (p_value := estimate.p_value) is not None:
        chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
        return f"{style(estimate.value)} ({chance}){star}"
    if estimate.low is None or estimate.high is None:
        return style(estimate.value)
    return f"{style(estimate.value)} [{style(estimate.low)}, {style(estimate.high)}]{star}"


def pair_table(
    runs: Mapping[str, Mapping[Any, Any]], columns: Sequence[Column], note: str
) -> Table:
    """`runs` has each contender's runs by instance."""
    names = list(runs)[:MOST_PAIRED]
    keys = list(dict.fromkeys(key for name in names for key in runs[name]))
    aligned = {name: [runs[name].get(key) for key in keys] for name in names}
    everything = [run for name in names for run in runs[name].values()]
    rows = [
        [f"{first} vs {second}", Cell(f"{count:,}", count)]
        for first, second in combinations(names, 2)
        for count in [len(runs[first].keys() & runs[second].keys())]
    ]
    for column in columns:
        limit = column.limit(everything)
        values = (
            np.array([None if run is None else column.value(run) for run in aligned[name]], float)
            for name in names
        )
        for row, (first, second) in zip(rows, combinations(values, 2), strict=True):
            both = np.isfinite(first) & np.isfinite(second)
            estimate = paired(first[both] - second[both], limit)
            row.append(interval(estimate, column.format, mark=True))
    lower = ", ".join(column.title for column in columns if column.better == "lower")
    return Table(
        "Paired differences",
        ["Pair", "Instances", *(column.heading for column in columns)],
        [row for row in rows if row[1] != "0"],
        f"The mean of the first minus the second, {note} It comes with its 95% t interval, or for "
        "a yes or no with the p of an exact test. A star marks a difference at the 5% level."
        + (f" Lower is better for: {lower}." if lower else ""),
    )


def write_csv(path: Path, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text is quoted, and the byte-order mark makes Excel read it as UTF-8."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["format", *map(_no_formula, headers)])
        forms: dict[type, Callable] = {str: cache(_no_formula), Cell: attrgetter("value")}
        writer.writerows(
            [CSV_FORMAT, *[form(cell) if (form := forms.get(type(cell))) else cell for cell in row]]
            for row in rows
        )


def _no_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
