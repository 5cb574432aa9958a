"""Distance matrices as spreadsheets, pandas, R and NumPy save them."""

import csv
import io
import logging
import math
import re
import reprlib
from itertools import islice

import numpy as np

from botbench.core.errors import InputError
from botbench.core.limits import MAX_CITIES
from botbench.core.ranges import Floats
from botbench.core.tour import TourProblem

NPY_START = b"\x93NUMPY"

_SPARE = 50
"""Rows and columns for titles, labels and margins."""
_LONGEST_LINE = 200 * MAX_CITIES
_TOO_LARGE = f"larger than the limit of {MAX_CITIES:,} cities"
_LABELS_OR_DISTANCES = "the first row and column may be labels or distances; put 0 on the diagonal"
_SAMPLED_CELLS = 50_000
_EMPTY, _WORD, _AMBIGUOUS = math.nan, -math.inf, -1.0
"""What stands in the table of numbers for a cell that gives no distance."""
_NO_PATH = ("null", "\N{INFINITY}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*(?!\d)")
_FRACTION = re.compile(r"[\d.,'\s]*([.,])\d+(?:[eE][-+]?\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")


def parse_npy(content: bytes) -> TourProblem:
    try:
        matrix = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"not a whole .npy array of numbers ({error})") from None
    return TourProblem(matrix)


def parse_matrix(content: bytes, name: object) -> TourProblem:
    """Rows are where a leg starts. Labels are optional, and one triangle stands for both."""
    sheet = _Sheet(content)
    top, left = _labels(sheet.numbers)
    if top and left:
        _check_numeric_labels(sheet.numbers[1:, 0], sheet.numbers[0, 1:], name)
    matrix = sheet.numbers[top:, left:].copy()
    if matrix.shape[0] != matrix.shape[1]:
        if _mostly_words(sheet.numbers):
            raise sheet.not_a_matrix()
        words = (matrix == _WORD) & (np.eye(len(matrix), matrix.shape[1]) == 0)
        for row, column in np.argwhere(words)[:1]:
            raise sheet.fault(top + row, left + column)
        raise InputError(
            f"a distance matrix is square, but lines {sheet.lines[0][0]} to {sheet.lines[-1][0]} "
            f"have {matrix.shape[0]:,} rows of {matrix.shape[1]:,} numbers"
        )
    size = len(matrix)
    if size > 2 and matrix[-1, -1] > 0 and np.allclose(matrix[:-1].sum(axis=0), matrix[-1]):
        raise InputError(f"line {sheet.lines[-1][0]}: these are totals, not distances; remove them")
    row_names = (
        ["".join(sheet.cells(row)[:1]).strip() for row in range(top, top + size)] if left else []
    )
    column_names = [name.strip() for name in sheet.cells(0)[-size:]] if top else []
    order = _column_order(row_names, column_names) or list(range(size))
    matrix = matrix[:, order]
    if (matrix == 0).any(axis=1).all() and np.ptp(np.nan_to_num(matrix.diagonal().clip(0))):
        raise InputError(
            "every row has a 0, but not on the diagonal; put rows and columns in the same order"
        )
    matrix = _completed(matrix)
    for row, column in np.argwhere(~(matrix >= 0))[:1]:
        raise sheet.fault(top + row, left + order[column])
    names = row_names or column_names
    return TourProblem(matrix, tuple(names) if len(names) == size else ())


class _Sheet:
    """The table in a file, without titles, notes and empty margins.

    It keeps lines, and splits one again when asked, since 25 million strings would take gigabytes.
    """

    def __init__(self, content: bytes) -> None:
        self.lines = _lines(content)
        self._start = repr(content.lstrip()[:40].decode(errors="ignore").partition("\n")[0].strip())
        self._delimiter = _delimiter([line for _, line in self.lines])
        self._margin = 0
        self.lines = [line for row, line in enumerate(self.lines) if self.cells(row)]
        self._point = self._decimal_mark()
        rows = [self._numbers(row) for row in range(len(self.lines))]
        if not any(np.isfinite(row).any() for row in rows):
            raise self.not_a_matrix()
        numbers = np.full((len(rows), max(map(len, rows))), _EMPTY)
        for padded, row in zip(numbers, rows, strict=True):
            padded[: len(row)] = row
        kept = _without_titles(numbers)
        self._margin = int(np.isnan(numbers[kept]).all(axis=0).argmin())
        self.lines, self.numbers = self.lines[kept], numbers[kept, self._margin :]

    def cells(self, row: int) -> list[str]:
        number, line = self.lines[row]
        line = line.strip() if self._delimiter == " " else line
        try:
            [cells] = csv.reader([line], delimiter=self._delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None
        while cells and not cells[-1].strip():
            cells.pop()
        return cells[self._margin :]

    def not_a_matrix(self) -> InputError:
        return InputError(f"not JSON, TSPLIB or a matrix of numbers: it starts with {self._start}")

    def fault(self, row: int, column: int) -> InputError:
        cell = "".join(self.cells(row)[column : column + 1]).strip()
        cause = f"{reprlib.repr(cell)} is not a distance: a number from 0 up, or inf for no path"
        if not cell:
            cause = "the cell is empty; write inf where there is no path"
        elif _THOUSANDS.fullmatch(cell):
            cause = f"{cell!r} may be thousands or a fraction; save it without separators"
        return InputError(f"line {self.lines[row][0]}, column {self._margin + column + 1}: {cause}")

    def _decimal_mark(self) -> str:
        """From the first number that shows it, as 2,5 does and 1,500 does not."""
        cells = (cell.strip() for row in range(len(self.lines)) for cell in self.cells(row))
        for cell in islice(cells, _SAMPLED_CELLS):
            if (fraction := _FRACTION.fullmatch(cell)) and not _THOUSANDS.fullmatch(cell):
                return fraction[1]
        return ""

    def _numbers(self, row: int) -> Floats:
        cells = self.cells(row)
        if len(cells) > MAX_CITIES + _SPARE:
            raise InputError(f"line {self.lines[row][0]}: {_TOO_LARGE}")
        if self._dot_is_decimal or "." not in self.lines[row][1]:
            try:
                return np.array([self._number(cells[0]), *map(float, cells[1:])])
            except ValueError:
                pass
        return np.array([self._number(cell) for cell in cells])

    @property
    def _dot_is_decimal(self) -> bool:
        """Spreadsheets that write 1.500 for thousands put semicolons or tabs between cells."""
        return self._point == "." or (not self._point and self._delimiter in ", ")

    def _number(self, cell: str) -> float:
        cell = cell.strip()
        if (whole := _THOUSANDS.match(cell)) and whole[1] != self._point:
            if self._point or whole[1] not in ".," or whole[0].count(whole[1]) > 1:
                cell = whole[0].replace(whole[1], "") + cell[whole.end() :]
            elif whole[1] == "," or not self._dot_is_decimal:
                return _AMBIGUOUS
        try:
            return float(cell.translate(_SWAP_MARKS) if self._point == "," else cell)
        except ValueError:
            return math.inf if cell in _NO_PATH else _WORD if cell else _EMPTY


def _lines(content: bytes) -> list[tuple[int, str]]:
    """With their numbers, but for empty ones and the comments that NumPy writes."""
    lines = []
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8"), 1):
        if line.strip() and not line.startswith(("# ", "sep=")):
            lines.append((number, line.rstrip("\n")))
        if len(lines) > MAX_CITIES + _SPARE or len(line) > _LONGEST_LINE:
            raise InputError(f"line {number}: not JSON or TSPLIB, and as a matrix {_TOO_LARGE}")
    return lines


def _delimiter(lines: list[str]) -> str:
    """A comma comes last, since it may be part of a number."""
    for mark in "\t;|,":
        if 2 * sum(mark in line for line in lines) >= len(lines):
            return mark
    return " "


def _without_titles(numbers: Floats) -> slice:
    """Titles and notes hold no number, and too few words to be the labels of the columns."""
    filled, finite = (~np.isnan(numbers)).sum(axis=1), np.isfinite(numbers)
    first, last = np.flatnonzero(finite.any(axis=1) | (filled >= max(2, filled.max() - 1)))[[0, -1]]
    # After the last distance of an upper triangle comes a row with nothing but its label.
    ends_a_triangle = finite[last].sum() == 1 and numbers[last][finite[last]].all()
    return slice(first, last + 1 + ends_a_triangle)


def _labels(numbers: Floats) -> tuple[int, int]:
    """Whether the first row holds labels, and whether the first column does."""
    top = _mostly_words(numbers[0, 1:])
    left = _mostly_words(numbers[top:, 0])
    rows, columns = numbers[top:, left:].shape
    # Labels that are numbers show only in the shape, as does a lost row. The diagonal tells which.
    if rows == columns + 1 and not top and _has_no_diagonal(numbers[1:, left:]):
        return 1, left
    if columns == rows + 1 and not left and _has_no_diagonal(numbers[top:, 1:]):
        return top, 1
    if rows == columns > 1 and not top and not left and not numbers[0, 0] > _WORD:
        if not np.array_equal(numbers[0, 0], numbers[1, 1], equal_nan=True):
            return 1, 1
        if rows > 2 and _count_up(numbers[0, 1:], numbers[1:, 0]):
            raise InputError(_LABELS_OR_DISTANCES)
    return top, left


def _count_up(*labels: Floats) -> bool:
    return all((np.diff(each) == 1).all() for each in labels)


def _check_numeric_labels(rows: Floats, columns: Floats, name: object) -> None:
    """A matrix without labels looks just like this once its first cell is spoilt."""
    if not np.isfinite([*rows, *columns]).all() or _count_up(rows, columns):
        return
    if set(rows) != set(columns) or len(set(rows)) < len(rows):
        raise InputError(_LABELS_OR_DISTANCES)
    logging.getLogger("botbench").warning(
        "%s: the first row and column are taken for labels; if they are distances, start with 0",
        name,
    )


def _mostly_words(numbers: Floats) -> int:
    return int((numbers == _WORD).sum() > (numbers > _WORD).sum())


def _has_no_diagonal(matrix: Floats) -> bool:
    diagonal = matrix.diagonal()
    return not diagonal[np.isfinite(diagonal)].any()


def _column_order(rows: list[str], columns: list[str]) -> list[int] | None:
    """Where each row's city is among the columns, if a sheet was sorted one way only."""
    places = {name: place for place, name in enumerate(columns)}
    if rows and len(places) == len(rows) and places.keys() == set(rows):
        return [places[name] for name in rows]
    for row, column in zip(rows, columns, strict=False):
        if row != column and row in places:
            raise InputError(f"the labels do not match: row {row!r} lies under column {column!r}")
    return None


def _completed(matrix: Floats) -> Floats:
    """With zeros on the diagonal, and a lone triangle mirrored."""
    empty, below = np.isnan(matrix), np.tri(len(matrix), k=-1, dtype=bool)
    if (empty[below].all() or empty[below.T].all()) and _has_no_diagonal(matrix):
        matrix = np.where(empty, matrix.T, matrix)
    np.fill_diagonal(matrix, 0)
    return matrix
