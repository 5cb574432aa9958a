"""A small problem that tests share."""

from botbench import DetourProblem

CORRIDOR = {
    "health": 100,
    "max_health": 100,
    "start": 0,
    "flag": 2,
    "home": 0,
    "edges": [[0, 1, 768, 30], [1, 0, 768, 30], [1, 2, 768, 30], [2, 1, 768, 30]],
    "medkits": [[1, 25], [1, 25]],
}
CORRIDOR_FILE = {"format": 1, "kind": "detour"} | CORRIDOR
CORRIDOR_PLAN = [["move", 0], ["take", 0], ["move", 2], ["grab"], ["move", 3], ["move", 1]]


def corridor(**changes):
    return DetourProblem(**CORRIDOR | changes)
