"""What an experiment consists of, as the store keeps it."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, Literal, NamedTuple

from botbench.experiments.results.columns import BOT_COLUMNS, SOLVER_COLUMNS, Column
from botbench.planning.protocol import Scope, Status

Record = dict[str, Any]
"""The fields of a `SolverRun` or a `BotRun`, but for those that say who ran on what."""

REFEREE = "the referee"
"""Our own solver, run for the best known cost and to test claims. It has no place in tables."""
REFERENCE = "the reference"
"""A generator's certificate, or a suite's stored answer, kept as a run under this name."""
REFERENCES = (REFEREE, REFERENCE)
WITH_PLAN = frozenset(status for status in Status if status.has_plan)


def digest(*parts: Any) -> str:
    """A name for the content of bytes, text and JSON values."""
    hasher = hashlib.sha256()
    for part in parts:
        if not isinstance(part, bytes | memoryview):
            part = json.dumps(part, sort_keys=True, default=repr).encode()
        hasher.update(hashlib.sha256(part).digest())
    return hasher.hexdigest()[:32]


@dataclass(frozen=True)
class Experiment:
    """Runs that may be compared: one kind of level under the same conditions."""

    kind: Literal["compare", "tournament"]
    levels: str
    """The family of a comparison, or the kind of level of a tournament."""
    conditions: dict[str, Any]
    size_name: str = "size"
    sizes: Sequence[int] | None = None
    """The ladder that solvers climb: empty if they run everything, and None if not recorded."""
    suite: str = ""
    sweep: str = ""
    """The setting in which it differs from the other experiments of its command."""

    @cached_property
    def id(self) -> str:
        return digest(self.kind, self.levels, self.conditions)[:8]

    @property
    def settings(self) -> dict[str, str]:
        return self.conditions.get("settings", {})

    @property
    def swept_value(self) -> str:
        return self.settings.get(self.sweep, "")

    @property
    def label(self) -> str:
        """The start of its files' names."""
        return f"{re.sub('[^A-Za-z0-9]+', '-', self.levels)[-40:].strip('-')}-{self.id}"


@dataclass(frozen=True)
class Contender:
    """A solver or a bot with its options."""

    name: str
    fingerprint: str
    """Changes with everything but the instance and the seed that could change a result."""
    seeds: int = 1
    """How many seeds of a size it has to solve."""
    version: str = ""
    proves_optimality: bool = False
    specialised: bool = False
    tuned: bool = False

    @property
    def scope(self) -> Scope:
        return (
            Scope.SPECIALISED if self.specialised else Scope.TUNED if self.tuned else Scope.GENERAL
        )


@dataclass(frozen=True)
class Instance:
    """A problem or a level, known by its content. A tournament's levels have size 0."""

    size: int
    seed: int
    digest: str
    name: str = ""


class Place(NamedTuple):
    """What the runs of different solvers are matched by."""

    family: str
    size: int
    instance: str
    seed: int


class Run(SimpleNamespace):
    """Who ran on what, with an attribute for each column and each other key of its record."""

    keys: ClassVar[tuple[str, ...]]
    columns: ClassVar[dict[str, Column]]
    status: str
    output: str = ""
    """The end of what it printed, kept when it failed."""
    input: str = ""
    """The file in which a failed run's input was saved."""

    def __init_subclass__(cls) -> None:
        for name, column in cls.columns.items():
            setattr(cls, name, property(column.derive) if column.derive else column.default)

    @classmethod
    def field_names(cls) -> list[str]:
        return [*cls.keys, *(name for name, column in cls.columns.items() if column.listed)]

    @classmethod
    def record_of(cls, ending: Any) -> Record:
        """What to store of a solver's `Result` or a bot's `Outcome`."""
        return {
            name: each.measure(ending) if each.measure else getattr(ending, name, each.default)
            for name, each in cls.columns.items()
            if not each.derive
        }


class SolverRun(Run):
    """One solver's run on one instance, with the attributes that `compare --json` prints."""

    keys = ("solver", "family", "size", "seed", "instance")
    columns: ClassVar = {column.name: column for column in SOLVER_COLUMNS}
    instance: str = ""

    @cached_property
    def place(self) -> Place:
        return Place(self.family, self.size, self.instance, self.seed)

    @property
    def solved(self) -> bool:
        return self.status in WITH_PLAN

    @property
    def seconds_used(self) -> float:
        return self.seconds

    @property
    def answered(self) -> bool:
        return self.solved or self.status == "unsolvable"

    @property
    def starved(self) -> bool:
        """Whether it has no answer because other processes took its core, which is no failure."""
        return bool(self.disturbed) and not self.answered

    @property
    def failed(self) -> bool:
        return not (self.answered or self.disturbed)


class BotRun(Run):
    """One bot's episode, with the attributes that `tournament --json` prints."""

    keys = ("bot", "seed")
    columns: ClassVar = {column.name: column for column in BOT_COLUMNS}
    observed: str = ""
    """The observer's CSV up to a failure."""

    @property
    def seconds_used(self) -> float:
        return self.thinking_seconds or 0

    @property
    def finished(self) -> bool:
        return self.status == "finished"

    @property
    def failed(self) -> bool:
        return not self.finished


def as_json(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in run.field_names()}
