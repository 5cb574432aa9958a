"""Grid maps in the format of the Moving AI benchmarks (N. Sturtevant, 2012)."""

import re

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.formats.files import AnyPath, naming, read_text

MAX_SIDE = 2048
MAX_MAP_BYTES = 5 * 2**20
GROUND = ".GS"
OBSTACLES = "@OTW"

_STRANGE = re.compile(f"[^{GROUND}{OBSTACLES}]")


def read_map(path: AnyPath) -> NDArray[np.bool_]:
    """The open cells of the largest connected region; x is the column and y the row."""
    text = read_text(path, MAX_MAP_BYTES).upper()
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    with naming(path):
        sizes, rows = _split_header(lines)
        _check_rows(rows, sizes["WIDTH"], sizes["HEIGHT"])
        letters = np.array([row for _, row in rows], "S").view("S1").reshape(len(rows), -1)
        return _largest_region(np.isin(letters.T, np.array(list(GROUND), "S")))


def _split_header(lines: list[tuple[int, str]]) -> tuple[dict[str, int], list[tuple[int, str]]]:
    sizes: dict[str, int] = {}
    for index, (number, line) in enumerate(lines):
        key, *values = line.split()
        if key == "MAP" and len(sizes) == 2:
            return sizes, lines[index + 1 :]
        if key in ("HEIGHT", "WIDTH") and key not in sizes:
            size = " ".join(values)
            if not re.fullmatch(r"\d{1,9}", size) or not 1 <= int(size) <= MAX_SIDE:
                raise InputError(f"line {number}: {key.lower()} must be from 1 to {MAX_SIDE}")
            sizes[key] = int(size)
        elif key != "TYPE" or index > 2:
            raise InputError(f"line {number}: expected type, height and width once each, then map")
    raise InputError("not a Moving AI map, or cut off: the line 'map' is missing")


def _check_rows(rows: list[tuple[int, str]], width: int, height: int) -> None:
    for number, row in rows[:height]:
        if strange := _STRANGE.search(row):
            raise InputError(
                f"line {number}, column {strange.start() + 1}: unknown terrain {strange[0]!r}; "
                f"use {GROUND} for ground and {OBSTACLES} for obstacles"
            )
        if len(row) != width:
            raise InputError(f"line {number}: {len(row)} cells, but the width is {width}")
    if len(rows) != height:
        raise InputError(f"{len(rows)} rows, but the height is {height}")


def _largest_region(ground: NDArray[np.bool_]) -> NDArray[np.bool_]:
    from scipy.ndimage import label

    regions, count = label(ground)
    if not count:
        raise InputError("the map has no open ground")
    return np.ascontiguousarray(regions == np.bincount(regions[ground]).argmax())
