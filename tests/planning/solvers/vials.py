"""Problems in which the order of gathering matters as much as in a tour."""

import math
import random
from itertools import permutations

import numpy as np

from botbench.core.detour import DetourProblem
from botbench.generators.gathering import follow, richest_walk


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


def both_ways(links):
    return links + [[second, first, cost, damage] for first, second, cost, damage in links]


def moat_problem(vials, seed):
    """Vials at random in open water, and a crossing that takes 90% of the health to be gained.

    Node 0 is home and node 1 the bank. Any two islands are joined, and the way home is dry.
    """
    rng, flag = np.random.default_rng(seed), vials + 2
    side = max(1400, 1000 + 70 * math.sqrt(vials)) * math.sqrt(vials)
    points = side * np.vstack([(0, 0.5), (1, 0.5), rng.random((vials, 2))])
    pairs = np.argwhere(~np.eye(flag, dtype=bool))
    lengths = np.hypot(*(points[pairs[:, 0]] - points[pairs[:, 1]]).T)
    edges = np.column_stack([pairs, lengths.round(), np.ceil(lengths / 440 + 0.1)])

    def with_moat(damage):
        return DetourProblem(
            health=100,
            max_health=199,
            start=0,
            flag=flag,
            home=0,
            edges=np.vstack([edges, [1, flag, 1000, damage], [flag, 0, 1000, 0]]),
            medkits=[[node, 5] for node in range(2, flag)],
        )

    _, healths = follow(with_moat(0), richest_walk(with_moat(0), 0, 1, seed))
    return with_moat(healths[-1] - 1 - abs(healths[-1] - 100) // 10)


def corridor_problem(vials, miss, seed=None, beyond=0):
    """A row of vials, then a gate that takes `miss` more than can be had, then `beyond` more vials.

    A medkit at the flag pays for the way back. With a seed, the segments differ.
    """
    rng, flag = random.Random(seed), vials + beyond + 1
    damages = [4 if seed is None else rng.randint(2, 6) for _ in range(flag)]
    damages[vials] = 49 + 5 * vials - sum(damages[:vials]) + miss
    costs = [100 if seed is None else rng.randint(50, 150) for _ in range(flag)]
    return DetourProblem(
        health=50,
        max_health=199,
        start=0,
        flag=flag,
        home=0,
        edges=both_ways([[node, node + 1, costs[node], damages[node]] for node in range(flag)]),
        medkits=[[node, 5] for node in range(1, flag)] + [[flag, 199 if beyond else 100]],
    )


def star_problem(shafts, seed, share=0.6):
    """A knapsack: the gate to the flag takes this share of what all shafts give, and 20 more."""
    rng, flag = random.Random(seed), shafts + 1
    heals = [rng.randint(3, 9) for _ in range(shafts)]
    gate = 19 + round(share * sum(heal - 2 for heal in heals))
    links = [[0, shaft, rng.randint(100, 400), 1] for shaft in range(1, flag)]
    return DetourProblem(
        health=20,
        max_health=199,
        start=0,
        flag=flag,
        home=0,
        edges=both_ways([*links, [0, flag, 1000, gate]]),
        medkits=[*enumerate(heals, 1), (flag, 199)],
    )
