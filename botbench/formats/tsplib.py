"""TSPLIB's files of the types TSP and ATSP.

tsplib95 parses the fields. It takes a keyword anywhere in the text, even in a comment, and does
not notice a repeated or missing entry, so the file is cut into entries and counted here. Its
distance functions take one pair a call, and those here take all pairs at once.
"""

import logging
import re
import reprlib
import warnings
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from tsplib95.exceptions import ParsingError
from tsplib95.models import StandardProblem

from botbench.core.errors import InputError, did_you_mean
from botbench.core.limits import MAX_CITIES, MAX_COORDINATE
from botbench.core.ranges import Floats
from botbench.core.tour import TourProblem
from botbench.formats.files import naming

_FIELDS = StandardProblem.fields_by_keyword
_KEYWORD = re.compile(r"\n[ \t]*+([A-Za-z_]\w*+)[ \t]*+:?")
_NOT_A_NUMBER = re.compile(r"(?<!\S)(?![-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+(?!\S))\S+")
_UNSUPPORTED = ("FIXED_EDGES_SECTION", "EDGE_DATA_SECTION")
_COARSE = 20
"""Where no distance is as long, rounding changes each by several per cent."""


class _Entry(NamedTuple):
    line: int
    text: str


_Entries = dict[str, _Entry]


def parse_tsplib(text: str, name: object) -> TourProblem:
    """City 0 is the one with the file's lowest number. `name` is for warnings."""
    entries = _entries(text)
    if "TYPE" in entries:
        _choice(entries, "TYPE", ("TSP", "ATSP"))
    size = _dimension(_required(entries, "DIMENSION"))
    function = _choice(entries, "EDGE_WEIGHT_TYPE", ("EXPLICIT", *FUNCTIONS))
    if function == "EXPLICIT":
        return TourProblem(_explicit(entries, size))
    cities, points = _points(_required(entries, "NODE_COORD_SECTION"), size, function)
    matrix = _from_points(function, points)
    if (longest := matrix.max(initial=0)) < _COARSE and (points != np.floor(points)).any():
        logging.getLogger("botbench").warning(
            "%s: TSPLIB rounds every distance here to %s; scale the coordinates up to keep more",
            name,
            f"a whole number of at most {longest:g}" if longest else "0",
        )
    has_usual_numbers = cities in (list(range(size)), list(range(1, size + 1)))
    return TourProblem(matrix, () if has_usual_numbers else tuple(map(str, cities)))


def _entries(text: str) -> _Entries:
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n")
    entries: _Entries = {}
    line, position, match = 0, 0, _KEYWORD.search(text)
    while match and (keyword := match[1].upper()) != "EOF":
        line, position = line + text.count("\n", position, match.end()), match.end()
        match = _KEYWORD.search(text, position)
        entry = _Entry(line, text[position : match.start() if match else None])
        with naming(f"line {line}"):
            if keyword not in _FIELDS:
                hint = did_you_mean(keyword, [*_FIELDS, "EOF"])
                raise InputError(f"{reprlib.repr(keyword)} is not a TSPLIB keyword; {hint}")
            if keyword in _UNSUPPORTED:
                raise InputError(f"{keyword} is not supported")
            if keyword in entries and keyword != "COMMENT":
                raise InputError(f"{keyword} is given twice")
        if keyword == "DIMENSION":
            _dimension(entry)  # Now, so that a file past the limit is not read to its end.
        entries[keyword] = entry
    return entries


def _required(entries: _Entries, keyword: str) -> _Entry:
    if keyword not in entries:
        raise InputError(f"there is no {keyword}; the file is cut off or is not TSPLIB")
    return entries[keyword]


def _parsed(keyword: str, entry: _Entry) -> Any:
    try:
        return _FIELDS[keyword].parse(entry.text.strip())
    except ParsingError:
        found = reprlib.repr(entry.text.strip())
        raise InputError(f"line {entry.line}: {keyword} cannot be {found}") from None


def _choice(entries: _Entries, keyword: str, known: Collection[str]) -> str:
    entry = _required(entries, keyword)
    # Some published files put a remark after the value.
    value = "".join(_parsed(keyword, entry).upper().split(maxsplit=1)[:1])
    if value not in known:
        raise InputError(
            f"line {entry.line}: {keyword} {reprlib.repr(value)} is not supported; "
            f"choose from {', '.join(known)}"
        )
    return value


def _dimension(entry: _Entry) -> int:
    size: int = _parsed("DIMENSION", entry)
    if not 0 <= size <= MAX_CITIES:
        raise InputError(
            f"line {entry.line}: DIMENSION must be from 0 to the limit of {MAX_CITIES:,} cities, "
            f"not {reprlib.repr(size)}"
        )
    return size


def _check_numbers(entry: _Entry) -> None:
    if word := _NOT_A_NUMBER.search(entry.text):
        line = entry.line + entry.text.count("\n", 0, word.start())
        hint = "; use a decimal point, and spaces between numbers" if "," in word[0] else ""
        raise InputError(f"line {line}: {reprlib.repr(word[0])} is not a number{hint}")


def _check_count(entry: _Entry, found: int, expected: int, noun: str) -> None:
    if found != expected:
        cause = "; is the file cut off?" if found < expected else ""
        raise InputError(
            f"line {entry.line}: the section has {found:,} {noun}, "
            f"but DIMENSION calls for {expected:,}{cause}"
        )


def _points(entry: _Entry, size: int, function: str) -> tuple[list[int], Floats]:
    axes = 3 if function.endswith("3D") else 2
    lines = enumerate(entry.text.split("\n"), entry.line)
    rows = [_Entry(number, text) for number, text in lines if text.strip()]
    _check_count(entry, len(rows), size, "cities")
    points: dict[int, list[float]] = {}
    for row in rows:
        _check_numbers(row)
        if len(row.text.split()) != 1 + axes:
            raise InputError(f"line {row.line}: expected a city's number and {axes} coordinates")
        [(city, point)] = _parsed("NODE_COORD_SECTION", row).items()
        if city in points:
            raise InputError(f"line {row.line}: city {city} is given twice")
        if max(map(abs, point)) > MAX_COORDINATE:
            raise InputError(f"line {row.line}: a coordinate is beyond {MAX_COORDINATE:,}")
        points[city] = point
    cities = sorted(points)
    return cities, np.array([points[city] for city in cities], np.float64).reshape(size, axes)


def _explicit(entries: _Entries, size: int) -> Floats:
    layout = _choice(entries, "EDGE_WEIGHT_FORMAT", LAYOUTS)
    entry = _required(entries, "EDGE_WEIGHT_SECTION")
    weights = _weights(entry)
    _check_count(entry, len(weights), weight_count(layout, size), "distances")
    matrix = _from_weights(layout, size, weights)
    np.fill_diagonal(matrix, 0)  # Files put any huge number there.
    if not matrix.max(initial=0) < 2**53:
        _check_numbers(entry)
        raise InputError(f"line {entry.line}: a distance is 2**53 or more, and would be rounded")
    return matrix


def _weights(entry: _Entry) -> Floats:
    """The library would make a Python object of each of up to 25 million numbers."""
    text = entry.text.strip()
    whole = not any(mark in text for mark in ".eE+-")  # Integers parse several times faster.
    try:
        # Before 2.3, NumPy only warns of a word that is no number, and returns what it has read.
        with warnings.catch_warnings(action="error", category=DeprecationWarning):
            weights = np.fromstring(text, np.int64 if whole else np.float64, sep=" ")
    except (ValueError, DeprecationWarning):
        _check_numbers(entry)
        raise InputError(f"line {entry.line}: put plain spaces between the distances") from None
    return weights.astype(np.float64, copy=False)


_PI = 3.141592
"""As TSPLIB defines it. The published optima depend on these digits."""
_EARTH_RADIUS = 6378.388
_BLOCK_ROWS = 2
"""So few that the intermediate tables stay in the cache."""


def _gaps(some: Floats, others: Floats) -> Floats:
    """Indexed by axis, then by the two cities."""
    return np.abs(some.T[:, :, None] - np.ascontiguousarray(others.T)[:, None, :])


def _squared(some: Floats, others: Floats) -> Floats:
    return np.square(_gaps(some, others)).sum(axis=0)


def _nearest(lengths: Floats) -> Floats:
    return np.floor(lengths + 0.5)


def _radians(points: Floats) -> Floats:
    """From degrees and minutes, written as DDD.MM."""
    degrees = np.trunc(points)
    return _PI * (degrees + 5 * (points - degrees) / 3) / 180


def _geographical(some: Floats, others: Floats) -> Floats:
    here, there = _radians(some), _radians(others)
    q2, q1 = np.cos(_gaps(here, there))
    q3 = np.cos(here[:, :1] + there[:, 0])
    angle = np.arccos(np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1))
    return np.floor(_EARTH_RADIUS * angle + 1)


_IN_ANY_SPACE: dict[str, Callable[[Floats, Floats], Floats]] = {
    "EUC": lambda some, others: _nearest(np.sqrt(_squared(some, others))),
    "MAN": lambda some, others: _nearest(_gaps(some, others).sum(axis=0)),
    "MAX": lambda some, others: _nearest(_gaps(some, others).max(axis=0)),
}
FUNCTIONS = {
    **{f"{name}_{axes}D": rule for name, rule in _IN_ANY_SPACE.items() for axes in (2, 3)},
    "CEIL_2D": lambda some, others: np.ceil(np.sqrt(_squared(some, others))),
    "ATT": lambda some, others: np.ceil(np.sqrt(_squared(some, others) / 10)),
    "GEO": _geographical,
}

# A triangle read by columns is the opposite triangle read by rows.
_TRIANGLES = {
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), np.greater),
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), np.less),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), np.greater_equal),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), np.less_equal),
}
LAYOUTS = ("FULL_MATRIX", *_TRIANGLES)


def _from_points(function: str, points: Floats) -> Floats:
    matrix = np.empty((len(points), len(points)))
    for top in range(0, len(points), _BLOCK_ROWS):
        rows = slice(top, top + _BLOCK_ROWS)
        matrix[rows] = FUNCTIONS[function](points[rows], points)
    return matrix


def weight_count(layout: str, size: int) -> int:
    if layout == "FULL_MATRIX":
        return size * size
    return size * (size + 1 if "DIAG" in layout else size - 1) // 2


def _from_weights(layout: str, size: int, weights: Floats) -> Floats:
    if layout == "FULL_MATRIX":
        return weights.reshape(size, size)
    matrix, cities = np.zeros((size, size)), np.arange(size)
    triangle = _TRIANGLES[layout](cities[:, None], cities)
    matrix[triangle] = matrix.T[triangle] = weights
    return matrix
