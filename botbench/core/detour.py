"""The detour problem: fetch the flag and bring it home alive, as cheaply as possible."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core import limits
from botbench.core.errors import InputError

Step = list[Any]
"""`["move", edge]`, `["take", medkit]` or `["grab"]`."""

_ROWS = (list, tuple, np.ndarray)
_NUMBERS = (int, float, np.integer, np.floating)


@dataclass(frozen=True, eq=False, kw_only=True)
class DetourProblem:
    kind: ClassVar[str] = "detour"

    health: int
    max_health: int
    start: int
    flag: int
    home: int
    edges: NDArray[np.int64]
    """Directed rows of from, to, cost and damage. Lists are converted."""
    medkits: NDArray[np.int64]
    """Rows of node and heal. Each works once, until grabbing the flag restores them all."""
    has_flag: bool = False
    taken: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        last_node, most = limits.MAX_NODES - 1, limits.MAX_EDGE_COST
        edge_columns = {"from": last_node, "to": last_node, "cost": most, "damage": most}
        edges = _table("edges", self.edges, edge_columns, limits.MAX_EDGES)
        medkits = _table(
            "medkits", self.medkits, {"node": last_node, "heal": most}, limits.MAX_MEDKITS
        )
        object.__setattr__(self, "edges", edges)
        object.__setattr__(self, "medkits", medkits)
        object.__setattr__(self, "taken", tuple(sorted(set(self.taken))))
        _check_range("max_health", self.max_health, 1, limits.MAX_HEALTH)
        _check_range("health", self.health, 1, self.max_health)
        for name in ("start", "flag", "home"):
            _check_range(name, getattr(self, name), 0, last_node)
        for medkit in self.taken:
            if not 0 <= medkit < len(medkits):
                raise InputError(f"taken: there is no medkit {medkit}")

    @cached_property
    def node_count(self) -> int:
        named = max(self.start, self.flag, self.home)
        return 1 + int(max(self.edges[:, :2].max(initial=named), self.medkits[:, 0].max(initial=0)))


def _check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low} to {high:,}, not {value}")


def _table(name: str, rows: Any, columns: dict[str, int], most_rows: int) -> NDArray[np.int64]:
    """Check rows of whole numbers, each from 0 to its column's highest value."""
    if not isinstance(rows, _ROWS):
        raise InputError(f"{name}: expected a list of rows")
    if len(rows) > most_rows:
        raise InputError(f"{name}: {len(rows):,} is more than the limit of {most_rows:,}")
    if not isinstance(rows, np.ndarray) or rows.dtype.kind not in "iuf":
        for number, row in enumerate(rows):
            if not _is_row_of_numbers(row, len(columns)):
                raise InputError(f"{name}[{number}]: expected the numbers [{', '.join(columns)}]")
    try:
        table = np.array(rows, dtype=np.float64).reshape(len(rows), len(columns))
    except (ValueError, OverflowError):
        raise InputError(f"{name}: every row must be [{', '.join(columns)}], in range") from None
    sound = (table >= 0) & (table <= list(columns.values())) & (table == np.floor(table))
    for row, column in np.argwhere(~sound)[:1]:
        label, highest = list(columns.items())[column]
        raise InputError(
            f'{name}[{row}]: "{label}" must be a whole number from 0 to {highest:,}, '
            f"not {table[row, column]:.15g}"
        )
    return table.astype(np.int64)


def _is_row_of_numbers(row: Any, width: int) -> bool:
    if not isinstance(row, _ROWS) or len(row) != width:
        return False
    return all(isinstance(entry, _NUMBERS) and type(entry) is not bool for entry in row)
