"""An episode as one offline page that plays it back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, Template
from numpy.typing import ArrayLike, NDArray

from botbench.core.level import Flag, Level
from botbench.core.rules import BODY_RADIUS
from botbench.draw.top_view import PALETTE, floor_of, top_view
from botbench.formats.files import AnyPath, write_text

FORMAT = 2
_COUNTS = ("x", "y", "health", "deaths", "score", "islands", "airborne")
_FLAGS = ("red_flag", "blue_flag")


class Track(NamedTuple):
    """One bot's part in the episode."""

    name: str
    trail: NDArray[np.void]
    """Rows with the columns of the observer's samples."""
    plans: Sequence[tuple[float, NDArray[np.float64]]]
    """When each route was planned, and its points."""
    message: str = ""
    events: Sequence[Any] = ()
    """The simulator's game events: deaths, items picked up and what became of flags."""
    status: str = "finished"


def write_replay(level: Level, tracks: Sequence[Track], path: AnyPath) -> None:
    played = [track for track in tracks if len(track.trail)]
    replay = {
        "format": FORMAT,
        "room": [level.room[side] for side in (0, 1, 3, 4)],
        "radius": BODY_RADIUS,
        "tally": "score" if level.flags else "islands" if len(level.islands) else None,
        "palette": {name: style._asdict() for name, style in PALETTE.items()},
        "floors": [
            {"areas": _layers(floor.areas), "starts": _whole(floor.markers.get("start", []))}
            for floor in top_view(level)
        ],
        "items": _items(level, played),
        "flags": [_flag(level, flag, played) for flag in level.flags],
        "bots": [_bot(level, track) for track in played],
    }
    text = _page().render(
        title=f"{level.kind.capitalize()} level, seed {level.seed}",
        faults=[track for track in tracks if track.message],
        replay=replay,
    )
    write_text(path, text)


@cache
def _page() -> Template:
    def part(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    script = "".join(map(part, ("drawing.js", "camera.js", "player.js")))
    return Environment(autoescape=True).from_string(part("page.html"), {"script": script})


def _whole(numbers: ArrayLike) -> list[Any]:
    return np.rint(numbers).astype(np.int64).tolist()


def _layers(tables: dict[str, NDArray[np.float64]]) -> list[tuple[str, list[Any]]]:
    return [(name, _whole(table)) for name, table in tables.items()]


def _spot(level: Level, point: ArrayLike) -> dict[str, int]:
    x, y, z = np.asarray(point).tolist()
    return {"x": round(x), "y": round(y), "floor": int(floor_of(level, z))}


def _items(level: Level, tracks: Sequence[Track]) -> list[dict[str, Any]]:
    """Each with the spans of time in which it is gone."""
    gone = defaultdict(list)
    for event in (event for track in tracks for event in track.events):
        if event.kind == "picked_up":
            gone[event.detail].append([round(event.time, 3), round(event.until, 3)])
    return [
        _spot(level, item.position) | {"kind": item.kind, "gone": gone[index]}
        for index, item in enumerate(level.items)
    ]


def _flag(level: Level, flag: Flag, tracks: Sequence[Track]) -> dict[str, Any]:
    """From each of its `times` on, it lies at a spot or a bot carries it."""
    home = _spot(level, level.nav.points[flag.node])
    changes: list[tuple[float, dict[str, int]]] = [(0, home)]
    for number, track in enumerate(tracks):
        for event in track.events:
            if event.kind == "picked_up" or event.detail != flag.team:
                continue
            if event.kind == "took_flag":
                changes.append((event.time, {"carrier": number}))
            elif event.kind == "flag_dropped":
                changes.append((event.time, _spot(level, event.position)))
            else:
                changes.append((event.time, home))
    times, states = zip(*sorted(changes, key=lambda change: change[0]), strict=True)
    return {"kind": _FLAGS[flag.team], "home": home, "times": times, "states": states}


def _bot(level: Level, track: Track) -> dict[str, Any]:
    def moments(wanted: Callable[[Any], bool]) -> list[dict[str, Any]]:
        return [
            _spot(level, event.position) | {"time": round(event.time, 3), "detail": event.detail}
            for event in filter(wanted, track.events)
        ]

    # A respawn that the bot asked for is no death, but it too breaks the trail.
    respawns = [event.time for event in track.events if event.detail == "respawn"]
    return {column: _whole(track.trail[column]) for column in _COUNTS} | {
        "name": track.name,
        "fault": "" if track.status == "finished" else track.status.replace("_", " "),
        "falls": moments(lambda event: event.kind == "died" and event.detail != "respawn"),
        "captures": moments(lambda event: event.kind == "captured"),
        "respawns": respawns,
        "life": _whole(track.trail["deaths"] + np.searchsorted(respawns, track.trail["time"])),
        "time": track.trail["time"].round(3).tolist(),
        "floor": floor_of(level, track.trail["z"]).tolist(),
        "planTimes": [time for time, _ in track.plans],
        "plans": [_route(level, points) for _, points in track.plans],
    }


def _route(level: Level, points: NDArray[np.float64]) -> list[Any]:
    """Rows of x, y and floor. The points are the bot's own, so they may be anywhere."""
    points = points[np.isfinite(points).all(axis=1)].clip(level.room[:3], level.room[3:])
    return _whole(np.column_stack([points[:, :2], floor_of(level, points[:, 2])]))
