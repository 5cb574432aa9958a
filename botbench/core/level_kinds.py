"""The kinds of level, as one table. It names generators without importing them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from botbench.core.errors import InputError, did_you_mean


class LevelKind(NamedTuple):
    generator: str
    """`module:function` in `botbench.generators`: parameters and a seed give a level."""
    parameters: str
    """The class in the same module that checks the settings."""
    problems: tuple[str, ...] = ("detour",)
    """The kinds of problem that it poses, the usual one first."""
    seconds: float = 120.0
    """The length of an episode."""
    score: Literal["survived", "islands", "captures"] = "captures"
    """What an episode's score counts."""
    chart: tuple[str, str] = ("deaths", "score")
    """The columns of an episode's samples that its chart shows, across and up."""
    tournament_settings: Mapping[str, int] = {}
    """For a tournament that is given none, if the defaults would make every seed the same level."""

    @property
    def has_flags(self) -> bool:
        return self.score == "captures"


LEVEL_KINDS = {
    "maze": LevelKind(
        "maze:maze_level",
        "MazeParameters",
        problems=("tour", "survival"),
        seconds=150.0,
        score="survived",
        chart=("time", "health"),
    ),
    "lava": LevelKind(
        "lava:lava_level",
        "LavaParameters",
        problems=("tour",),
        seconds=210.0,
        score="islands",
        chart=("deaths", "distance"),
    ),
    "water": LevelKind("water:water_level", "WaterParameters", tournament_settings={"Detours": 2}),
    "flood": LevelKind("flood:flood_level", "FloodParameters"),
    "marsh": LevelKind("islands:marsh_level", "MarshParameters", seconds=900.0),
    "moat": LevelKind("islands:moat_level", "MoatParameters", seconds=600.0),
}


def level_kind(name: str) -> LevelKind:
    if name not in LEVEL_KINDS:
        raise InputError(f"unknown kind of level {name!r}; {did_you_mean(name, LEVEL_KINDS)}")
    return LEVEL_KINDS[name]
