"""An episode as one offline page that plays it back."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment
from numpy.typing import NDArray

from botbench.core.level import Level
from botbench.core.rules import BODY_RADIUS
from botbench.draw.top_view import PALETTE, floor_of, top_view
from botbench.formats.files import AnyPath, write_text

FORMAT = 1
_COUNTS = ("x", "y", "health", "deaths", "score", "islands")


class Track(NamedTuple):
    """One bot's part in the episode."""

    name: str
    trail: NDArray[np.void]
    """Rows with the columns of the observer's samples."""
    plans: Sequence[tuple[float, NDArray[np.float64]]]
    """When each route was planned, and its points."""
    message: str = ""


def write_replay(level: Level, tracks: Sequence[Track], path: AnyPath) -> None:
    replay = {
        "format": FORMAT,
        "room": [level.room[side] for side in (0, 1, 3, 4)],
        "radius": BODY_RADIUS,
        "tally": "score" if level.flags else "islands" if len(level.islands) else None,
        "palette": {name: style._asdict() for name, style in PALETTE.items()},
        "floors": [
            {"areas": _layers(floor.areas), "markers": _layers(floor.markers)}
            for floor in top_view(level)
        ],
        "bots": [_bot(level, track) for track in tracks if len(track.trail)],
    }
    page = Environment(autoescape=True).from_string(_part("page.html"))
    text = page.render(
        title=f"{level.kind.capitalize()} level, seed {level.seed}",
        faults=[track for track in tracks if track.message],
        replay=replay,
        script=_part("map.js") + _part("player.js"),
    )
    write_text(path, text)


def _part(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _whole(numbers: NDArray[Any]) -> list[Any]:
    return np.rint(numbers).astype(np.int64).tolist()


def _layers(tables: dict[str, NDArray[np.float64]]) -> list[tuple[str, list[Any]]]:
    return [(name, _whole(table)) for name, table in tables.items()]


def _bot(level: Level, track: Track) -> dict[str, Any]:
    return {column: _whole(track.trail[column]) for column in _COUNTS} | {
        "name": track.name,
        "time": track.trail["time"].round(3).tolist(),
        "floor": floor_of(level, track.trail["z"]).tolist(),
        "planTimes": [time for time, _ in track.plans],
        "plans": [_route(level, points) for _, points in track.plans],
    }


def _route(level: Level, points: NDArray[np.float64]) -> list[Any]:
    """Rows of x, y and floor. The points are the bot's own, so they may be anywhere."""
    points = points[np.isfinite(points).all(axis=1)].clip(level.room[:3], level.room[3:])
    return _whole(np.column_stack([points[:, :2], floor_of(level, points[:, 2])]))
