"""How one bot did in one episode."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Level
from botbench.core.rules import THINKING_SECONDS
from botbench.formats.files import AnyPath
from botbench.sim.journal import ROW_TYPE
from botbench.sim.observer import Observer, Sample


@dataclass(frozen=True)
class Outcome:
    bot: str
    seed: int
    seconds: float
    survived: float = 0.0
    """Seconds until the first death, or for as long as the bot played."""
    deaths: int = 0
    distance: float = 0.0
    captures: int | None = None
    islands: int | None = None
    reachable_islands: int | None = None
    status: str = "finished"
    """Or `crashed`, `timeout`, `invalid`, `out_of_memory` or `unavailable`."""
    message: str = ""
    thinking_seconds: float = field(default=0.0, compare=False)
    slowest_decision: float = field(default=0.0, compare=False)
    late_decisions: int = field(default=0, compare=False)
    """Those that took longer than the budget of 2 s."""
    trail: NDArray[np.void] = field(
        default_factory=lambda: np.empty(0, ROW_TYPE), repr=False, compare=False
    )
    """A row for each decision and sample, with the columns of `Sample`."""
    plans: list[tuple[float, NDArray[np.float64]]] = field(
        default_factory=list, repr=False, compare=False
    )
    """Each `planned_route` of the bot, with its time, if they were recorded."""
    output: str = field(default="", repr=False, compare=False)
    """The end of what the bots printed."""

    def as_json(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.repr}

    def samples(self) -> list[Sample]:
        return [Sample(*row) for row in self.trail[list(Sample._fields)].tolist()]


def measures(level: Level, trail: NDArray[np.void], reachable: int | None) -> dict[str, Any]:
    """The fields of an `Outcome` that follow from a bot's rows in the journal."""
    last = trail[-1] if len(trail) else np.zeros((), ROW_TYPE)
    return {
        "survived": round(float(min(last["time"], last["first_death"])), 3),
        "deaths": int(last["deaths"]),
        "distance": round(float(last["distance"]), 2),
        "captures": int(last["score"]) if level.flags else None,
        "islands": None if reachable is None else int(last["islands"]),
        "reachable_islands": reachable,
        "thinking_seconds": float(trail["thought"].sum()),
        "slowest_decision": float(trail["thought"].max(initial=0)),
        "late_decisions": int((trail["thought"] > THINKING_SECONDS).sum()),
        "trail": trail,
    }


def write_episode(
    level: Level, outcomes: dict[str, Outcome], interval: float, folder: AnyPath
) -> None:
    """Each bot's table and chart, and the replay of them all."""
    from botbench.draw.replay import Track, write_replay

    observer = Observer(level.kind, interval)
    for name, outcome in outcomes.items():
        observer.note_all(name, outcome.samples())
    observer.write(folder)
    tracks = [Track(name, o.trail, o.plans, o.message) for name, o in outcomes.items()]
    write_replay(level, tracks, Path(folder, "replay.html"))
