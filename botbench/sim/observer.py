"""The observer: it stands outside the bots and writes a table and a chart for each."""

import re
from collections.abc import Iterable, Sequence
from math import floor, hypot, inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botbench.core import rules
from botbench.core.errors import InputError
from botbench.formats.files import AnyPath, write_text
from botbench.sim.protocol import Point

HEADER = "Time,Health,Deaths,Distance,Score,Islands"
SHORTEST_INTERVAL = 0.01
LONGEST_NAME = 64
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class Sample(NamedTuple):
    time: float
    health: int
    deaths: int
    """Lives that were given up do not count."""
    distance: float
    """Covered so far, seen from above. Respawning adds nothing."""
    score: int
    """Flags captured."""
    islands: int
    """Distinct islands stood on."""
    x: float
    y: float
    z: float
    airborne: int = 0
    """1 while it stands on nothing."""
    flag: int = 0
    """1 while it carries the enemy's flag."""
    respawns: int = 0
    """Lives that were given up."""


class Observer:
    """Keeps each bot's first sample in every `interval`. The kind of level picks the chart."""

    def __init__(self, kind: str, interval: float = rules.DECISION_SECONDS) -> None:
        check_interval(interval)
        self.kind, self.interval = kind, interval
        self.samples: dict[str, list[Sample]] = {}

    def note(self, name: str, sample: Sample) -> None:
        kept = self.samples.setdefault(name, [])
        if not kept or self._slot(sample) > self._slot(kept[-1]):
            kept.append(sample)

    def note_all(self, name: str, samples: Iterable[Sample]) -> None:
        for sample in samples:
            self.note(name, sample)

    def write(self, folder: AnyPath, charts: bool = True) -> list[Path]:
        """Write `<bot>.csv` and `<bot>.png` for every bot, and return the tables' paths."""
        stems = file_stems(self.samples)
        paths = [Path(folder, f"{stem}.csv") for stem in stems]
        for path, samples in zip(paths, self.samples.values(), strict=True):
            write_text(path, as_csv(samples))
        if charts:
            from botbench.draw.episode import draw_episode

            for path, (name, samples) in zip(paths, self.samples.items(), strict=True):
                columns = dict(zip(Sample._fields, np.array(samples).T, strict=True))
                draw_episode(self.kind, name, columns, path.with_suffix(".png"))
        return paths

    def _slot(self, sample: Sample) -> int:
        return floor(sample.time / self.interval + 1e-6)


class Odometer:
    """Makes samples of one bot for an observer that is told only where it is."""

    def __init__(self, islands: Any = ()) -> None:
        self._islands = np.reshape(islands, (-1, 6))
        self._visited = np.zeros(len(self._islands), np.bool_)
        self._last: Sample | None = None
        self._respawns = 0

    def respawned(self) -> None:
        """It gave up its life, so the way from the last sample to the next was not run."""
        self._respawns += 1

    def sample(self, time: float, position: Point, health: int, deaths: int, score: int) -> Sample:
        x, y, z = position
        last = self._last
        distance = last.distance if last else 0.0
        if last and (last.deaths, last.respawns) == (deaths, self._respawns) and last.health > 0:
            distance += hypot(x - last.x, y - last.y)
        self._visited |= islands_under(self._islands, position)
        visited = int(self._visited.sum())
        counts = health, deaths, distance, score, visited
        self._last = Sample(time, *counts, x, y, z, respawns=self._respawns)
        return self._last


def islands_under(islands: np.ndarray, position: Point | np.ndarray) -> np.ndarray:
    """Which of the boxes a body at `position` stands on. Arrays of positions broadcast."""
    feet = np.asarray(position)
    offsets = feet[..., :2] - np.clip(feet[..., :2], islands[..., :2], islands[..., 3:5])
    level = np.abs(islands[..., 5] - feet[..., 2]) < 3
    return level & (np.hypot(offsets[..., 0], offsets[..., 1]) < rules.BODY_RADIUS)


def check_interval(interval: float) -> None:
    if not SHORTEST_INTERVAL <= interval < inf:
        raise InputError(f"the interval must be {SHORTEST_INTERVAL} s or more, not {interval:g}")


def as_csv(samples: Sequence[Sample]) -> str:
    rows = (
        f"{round(s.time, 3):.10g},{s.health:.0f},{s.deaths:.0f},{s.distance:.2f},"
        f"{s.score:.0f},{s.islands:.0f}"
        for s in samples
    )
    return "\n".join([HEADER, *rows, ""])


def file_stems(names: Iterable[str]) -> list[str]:
    """A plain file name for each bot: no folders, and distinct even where case is ignored."""
    stems: dict[str, str] = {}
    for name in names:
        base = re.sub(r"[^\w-]+", "_", name)[:LONGEST_NAME].strip("_-") or "bot"
        stem, copy = base, 1
        while stem.casefold() in stems or WINDOWS_DEVICES.fullmatch(stem):
            copy += 1
            stem = f"{base}-{copy}"
        stems[stem.casefold()] = stem
    return list(stems.values())
