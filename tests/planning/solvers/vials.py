"""Problems in which the order of gathering matters as much as in a tour."""

import random
from itertools import permutations

from botbench.core.detour import DetourProblem


def vial_problem(vials, gate, seed):
    """The vials are all next to each other, and a gate guards both the flag and home."""
    rng, flag, home = random.Random(seed), vials, vials + 1
    pairs = permutations(range(vials), 2)
    edges = [[*pair, rng.randint(10, 100), rng.randint(0, 3)] for pair in pairs]
    edges += [[0, flag, 1, gate], [flag, 0, 1, 0], [0, home, 1, gate]]
    medkits = [[node, rng.randint(2, 9)] for node in range(vials)]
    return DetourProblem(
        health=10, max_health=200, start=0, flag=flag, home=home, edges=edges, medkits=medkits
    )
