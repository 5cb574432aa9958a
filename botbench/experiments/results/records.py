"""What an experiment consists of, as the store keeps it."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from botbench.planning.protocol import SOLVED

Record = dict[str, Any]
"""The fields of a `SolverRun` or a `BotRun`, but for those that say who ran on what."""

REFEREE = "the referee"
"""Our own solver, run only to test a plug-in's claims. It has no place in tables."""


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

    @property
    def id(self) -> str:
        return digest(self.kind, self.levels, self.conditions)[:8]

    @property
    def label(self) -> str:
        """The start of its files' names."""
        return f"{self.levels}-{self.id}"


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


@dataclass(frozen=True)
class Instance:
    """A problem or a level, known by its content. A tournament's levels have size 0."""

    size: int
    seed: int
    digest: str


@dataclass(frozen=True, kw_only=True)
class SolverRun:
    solver: str
    family: str
    size: int
    seed: int
    status: str
    cost: float | None = None
    bound: float | None = None
    detours: int | None = None
    seconds: float = 0.0
    prepare_seconds: float = 0.0
    stats: dict[str, Any] = field(default_factory=dict)
    message: str = ""
    output: str = field(default="", repr=False)
    """The end of what the solver printed, kept when it found no plan."""

    @property
    def solved(self) -> bool:
        return self.status in SOLVED


@dataclass(frozen=True, kw_only=True)
class BotRun:
    """The fields of an `Outcome`. The scores are None if the episode could not be started."""

    bot: str
    seed: int
    seconds: float | None = None
    survived: float | None = None
    deaths: int | None = None
    distance: float | None = None
    captures: int | None = None
    islands: int | None = None
    reachable_islands: int | None = None
    status: str
    message: str = ""
    thinking_seconds: float | None = None
    slowest_decision: float | None = None
    late_decisions: int | None = None
    output: str = field(default="", repr=False)
    observed: str = field(default="", repr=False)
    """The observer's CSV up to the failure. Like `output`, it is kept only if there was one."""

    @property
    def finished(self) -> bool:
        return self.status == "finished"


def as_json(run: SolverRun | BotRun) -> dict[str, Any]:
    """Without the long texts."""
    return {part.name: getattr(run, part.name) for part in fields(run) if part.repr}
