"""How one bot did in one episode: its measures, its score and its files."""

from dataclasses import dataclass, field, fields, replace
from math import ceil, inf
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS, FULL_HEALTH, THINKING_SECONDS
from botbench.formats.files import AnyPath, write_text
from botbench.sim.journal import ROW_TYPE, GameEvent
from botbench.sim.observer import Observer, Sample

FAILED_SCORE = -1.0
_FLAG_FEATS = ("took_flag", "captured")
SQUARE = 100.0
"""The side of the squares in which ground covered is counted: about a decision's run."""


@dataclass(frozen=True)
class Outcome:
    """One bot's episode. Its `score` is the one number by which bots are ranked."""

    bot: str
    seed: int
    seconds: float
    survived: float = 0.0
    """Seconds until the first death, or for as long as the bot played."""
    deaths: int = 0
    """A respawn that the bot asked for is not one."""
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
    respawns: int = 0
    score: float = FAILED_SCORE
    score_limit: float | None = field(default=None, repr=False)
    """What no score on this level can pass."""
    events: list[GameEvent] = field(default_factory=list, repr=False, compare=False)
    """Its deaths with their causes, its pickups, and what it did with flags."""
    trail: NDArray[np.void] = field(
        default_factory=lambda: np.empty(0, ROW_TYPE), repr=False, compare=False
    )
    """A row for each decision and sample, with the columns of `Sample`."""
    plans: list[tuple[float, NDArray[np.float64]]] = field(
        default_factory=list, repr=False, compare=False
    )
    """Each `planned_route` of the bot, with its time, if they were recorded."""
    output: str = field(default="", repr=False, compare=False)
    """What the bot printed."""
    traceback: str = field(default="", repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.repr}

    def samples(self) -> list[Sample]:
        return [Sample(*row) for row in self.trail[list(Sample._fields)].tolist()]


def measure(
    blank: Outcome, level: Level, trail: NDArray[np.void], events: list[GameEvent]
) -> Outcome:
    """Fill in what follows from a bot's rows and events in the journal."""
    last = trail[-1] if len(trail) else np.zeros((), ROW_TYPE)
    counted = LEVEL_KINDS[level.kind].score
    ends = [event for event in events if event.kind == "died"]
    deaths = [event for event in ends if event.detail != "respawn"]
    # Where staying alive is the task, a respawn would otherwise be a free medkit.
    first_end = (ends if counted == "survived" else deaths)[:1]
    reachable = _reachable(level)
    outcome = replace(
        blank,
        survived=round(first_end[0].time if first_end else float(last["time"]), 3),
        deaths=len(deaths),
        respawns=len(ends) - len(deaths),
        distance=round(float(last["distance"]), 2),
        captures=int(last["score"]) if level.flags else None,
        islands=None if reachable is None else int(last["islands"]),
        reachable_islands=reachable,
        thinking_seconds=float(trail["thought"].sum()),
        slowest_decision=float(trail["thought"].max(initial=0)),
        late_decisions=int((trail["thought"] > THINKING_SECONDS).sum()),
        trail=trail,
        events=events,
    )
    return _scored(outcome, level)


def _scored(outcome: Outcome, level: Level) -> Outcome:
    """A score is what the bot has gained over standing still, and a fraction that breaks ties."""
    gain, most, fraction = 0.0, 0.0, _ground_covered(outcome) if outcome.distance else 0.0
    match LEVEL_KINDS[level.kind].score:
        case "survived" if drain := level.physics.drain:
            still = ceil(FULL_HEALTH / drain) - 1  # The first hit comes at once.
            gain, most = outcome.survived - still, outcome.seconds - still
        case "survived":  # With no drain, only a pool or a fall can cut a life short.
            fraction *= max(outcome.survived, DECISION_SECONDS) / max(outcome.seconds, 1)
        case "islands":
            gain, most = (outcome.islands or 0) - 1, len(level.islands) - 1
        case "captures":
            gain, most = outcome.captures or 0, inf
            feats = [event.kind for event in outcome.events if event.kind in _FLAG_FEATS]
            fraction = (fraction + (feats[-1:] == ["took_flag"])) / 2
    score = float(f"{max(gain, 0) + fraction:.7g}") if outcome.distance else 0.0
    return replace(
        outcome,
        score=score if outcome.status == "finished" else FAILED_SCORE,
        score_limit=max(most, 0) + 1 if most < inf else None,
    )


def _ground_covered(outcome: Outcome) -> float:
    """The share of its decisions after which it had moved and was in a square new to it."""
    time = outcome.trail["time"]
    rows = outcome.trail[(time % DECISION_SECONDS == 0) | (time == time[-1])]
    moved = rows[1:][np.diff(rows["distance"]) > 0]
    return len(np.unique(moved["x"] // SQUARE + 1j * (moved["y"] // SQUARE))) / len(rows)


def _reachable(level: Level) -> int | None:
    if not len(level.islands):
        return None
    from botbench.sim.reach import reachable_islands

    return int(reachable_islands(level).sum())


def write_episode(
    level: Level,
    outcomes: dict[str, Outcome],
    interval: float,
    folder: AnyPath,
    charts: bool = True,
) -> None:
    """Each bot's table, chart, log and events under the given stem, and the replay of them all."""
    from botbench.draw.replay import Track, write_replay

    observer, tracks = Observer(level.kind, interval), []
    for name, each in outcomes.items():
        observer.note_all(name, each.samples())
        ending = f"{each.status} {each.message}\n" if each.message else ""
        printed = each.output + "\n" * (each.output[-1:] not in ("", "\n"))
        log = (printed + each.traceback + ending).encode(errors="replace").decode()
        write_text(Path(folder, f"{name}.log"), log)
        write_text(Path(folder, f"{name}.events.tsv"), _event_table(each.events))
        tracks.append(Track(name, each.trail, each.plans, each.message, each.events, each.status))
    observer.write(folder, charts)
    write_replay(level, tracks, Path(folder, "replay.html"))


def _event_table(events: list[GameEvent]) -> str:
    rows = (
        (f"{time:.3f}", kind, str(detail), *(f"{axis:.0f}" for axis in position))
        for time, kind, position, detail in events
    )
    return "".join("\t".join(row) + "\n" for row in [("Time", "Event", "Detail", *"XYZ"), *rows])
