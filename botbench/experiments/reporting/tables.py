"""Results as tables of text, for the terminal and the report alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from botbench.experiments.results.statistics import Estimate, paired_difference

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


def number(value: float) -> str:
    """Three significant digits, and every digit of a large number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 6) + 0:.3g}"


def percent(value: float) -> str:
    return f"{number(100 * value)}%"


def duration(seconds: float) -> str:
    return f"{number(seconds * 1000)} ms" if abs(seconds) < 0.9995 else f"{number(seconds)} s"


def shown(value: float | None, style: Callable[[float], str]) -> str:
    return NOTHING if value is None else style(value)


def interval(estimate: Estimate | None, style: Callable[[float], str], mark: bool = False) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return style(estimate.value) if estimate else NOTHING
    star = " *" if mark and estimate.excludes_zero else ""
    return f"{style(estimate.value)} [{style(estimate.low)}, {style(estimate.high)}]{star}"


Paired = Mapping[str, tuple[Callable[[float], str], Mapping[str, Mapping[Any, float]]]]
"""For each column, its style and every contender's values by instance."""


def pair_table(names: Sequence[str], columns: Paired, note: str) -> Table:
    rows = []
    for first, second in combinations(names[:MOST_PAIRED], 2):
        differences = [
            (paired_difference(values[first], values[second]), style)
            for style, values in columns.values()
        ]
        if counted := differences[0][0]:
            cells = (interval(each, style, mark=True) for each, style in differences)
            rows.append([first, second, f"{counted.count:,}", *cells])
    note = f"Mean of A minus B with its 95% t interval, {note} A * marks an interval without zero."
    return Table("Paired differences", ["A", "B", "Pairs", *columns], rows, note)
