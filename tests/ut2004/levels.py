"""One small level of each kind, with every feature that the kind can have."""

from functools import cache

from botbench.generators.catalog import make_level

_SETTINGS = {
    "maze": {
        "LevelBreadth": 5, "LevelWidth": 5, "LevelHeight": 3, "NumPools": 9, "NumHealthPacks": 6,
        "NumWeapons": 2, "NumShields": 2, "NumAmmo": 2, "NumMiniHealthPacks": 2,
        "NumPlayerStarts": 2,
    },
    "lava": {"LevelBreadth": 1024, "LevelWidth": 1024, "NumHealthPacks": 2},
    "water": {"DamagePerSec": 11},
    "flood": {"NumHealthPacks": 4},
    "marsh": {"NumHealthPacks": 3, "GroundFriction": 6},
    "moat": {"NumMiniHealthPacks": 4},
}  # fmt: skip
KINDS = list(_SETTINGS)


@cache
def sample_level(kind, **changes):
    return make_level(kind, _SETTINGS[kind] | changes, seed=1, solver=None)
