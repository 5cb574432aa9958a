"""The detour problem: fetch the flag and bring it home alive, as cheaply as possible."""

import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core import limits
from botbench.core.check import PlanCost, Problem, checked_index, is_list
from botbench.core.errors import IllegalPlan, InputError

Step = list[Any]
"""`["move", edge]`, `["take", medkit]` or `["grab"]`."""

_NUMBERS = (int, float, np.integer, np.floating)


@dataclass(frozen=True, eq=False, kw_only=True)
class DetourProblem(Problem):
    """Go from `start` to `flag` and on to `home` alive, at the least cost."""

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
        self._check_range("max_health", 1, limits.MAX_HEALTH)
        self._check_range("health", 1, self.max_health)
        for name in ("start", "flag", "home"):
            self._check_range(name, 0, last_node)
        taken = sorted({limits.whole_number("taken", medkit) for medkit in self.taken})
        for medkit in taken:
            if not 0 <= medkit < len(medkits):
                raise InputError(f"taken: there is no medkit {medkit}")
        object.__setattr__(self, "taken", tuple(taken))

    def _check_range(self, name: str, low: int, high: int) -> None:
        value = limits.whole_number(name, getattr(self, name))
        if not low <= value <= high:
            raise InputError(f"{name} must be from {low} to {high:,}, not {reprlib.repr(value)}")
        object.__setattr__(self, name, value)

    @cached_property
    def node_count(self) -> int:
        named = max(self.start, self.flag, self.home)
        return 1 + int(max(self.edges[:, :2].max(initial=named), self.medkits[:, 0].max(initial=0)))

    def replay(self, steps: Any) -> PlanCost:
        bot = _Replay(self)
        for number, step in enumerate(steps, 1):
            try:
                bot.do(step)
            except IllegalPlan as fault:
                raise IllegalPlan(f"step {number}: {fault}") from None
        if not bot.has_flag:
            raise IllegalPlan("the plan ends without the flag")
        if bot.node != self.home:
            raise IllegalPlan(f"the plan ends at node {bot.node}, but home is {self.home}")
        return PlanCost(bot.cost, bot.detours)


class _Replay:
    """A bot following a detour plan."""

    def __init__(self, problem: DetourProblem) -> None:
        self.problem = problem
        self.node, self.health = problem.start, problem.health
        self.has_flag, self.taken = problem.has_flag, set(problem.taken)
        self.cost = self.detours = 0
        self.healed_at_this_stop = False

    def do(self, step: Any) -> None:
        match step:
            case ["move", edge]:
                self.move(checked_index(edge, len(self.problem.edges), "edge"))
            case ["take", medkit]:
                self.take(checked_index(medkit, len(self.problem.medkits), "medkit"))
            case ["grab"]:
                self.grab()
            case _:
                raise IllegalPlan(f"{reprlib.repr(step)} is not a move, a take or a grab")

    def move(self, edge: int) -> None:
        origin, target, cost, damage = self.problem.edges[edge].tolist()
        if origin != self.node:
            raise IllegalPlan(f"edge {edge} leaves node {origin}, but the bot is at {self.node}")
        if damage >= self.health:
            raise IllegalPlan(
                f"edge {edge} does {damage} damage to a bot with {self.health} health"
            )
        self.node = target
        self.health -= damage
        self.cost += cost
        self.healed_at_this_stop = False

    def take(self, medkit: int) -> None:
        node, heal = self.problem.medkits[medkit].tolist()
        if node != self.node:
            raise IllegalPlan(f"medkit {medkit} is at node {node}, but the bot is at {self.node}")
        if medkit in self.taken:
            raise IllegalPlan(f"medkit {medkit} is already taken")
        self.taken.add(medkit)
        self.health = min(self.health + heal, self.problem.max_health)
        self.detours += not self.healed_at_this_stop
        self.healed_at_this_stop = True

    def grab(self) -> None:
        if self.has_flag:
            raise IllegalPlan("the bot already has the flag")
        if self.node != self.problem.flag:
            raise IllegalPlan(f"the flag is at node {self.problem.flag}, not at {self.node}")
        self.has_flag = True
        self.taken.clear()


def _table(name: str, rows: Any, columns: dict[str, int], most_rows: int) -> NDArray[np.int64]:
    """Check rows of whole numbers, each from 0 to its column's highest value."""
    if not is_list(rows):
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
    if not is_list(row) or len(row) != width:
        return False
    return all(isinstance(entry, _NUMBERS) and type(entry) is not bool for entry in row)
