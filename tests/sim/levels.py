"""Small hand-built levels."""

import numpy as np

from botbench.core.level import Level, Physics
from botbench.sim.world import World


def room(points=((100, 500, 0),), edges=(), gravity=(0, 0, -950), drain=0, **parts):
    """An empty room with a start at the first nav point, unless `parts` say otherwise."""
    fields = {
        "kind": "maze",
        "room": (0, 0, 0, 6000, 1000, 4000),
        "solids": [],
        "starts": [{"node": 0}],
        "lights": {"positions": []},
        "physics": Physics(gravity=gravity, drain=drain),
        "nav": {"points": np.array(points), "edges": list(edges)},
    }
    return Level.model_validate(fields | parts)


def water(*boxes, damage=7):
    return {"liquid": "water", "damage": damage, "boxes": list(boxes)}


def medkit(x, y=500, kind="health_pack", node=0):
    return {"kind": kind, "position": (x, y, 0), "node": node}


def play(level, *commands, seconds=0.0):
    """One player that has been given the commands and then left alone for a while."""
    world = World(level)
    player = world.join()
    for command in commands:
        player.command(command)
    world.step(seconds)
    return player


def times(player, kind):
    return [event.time for event in player.events if event.kind == kind]
