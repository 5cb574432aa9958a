"""Distance matrices of many kinds, and their best tours by brute force."""

import math
from itertools import permutations

import numpy as np

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Deadline
from botbench.planning.result import judge


def _streets(random, shape):
    """Shortest ways on a grid with missing and one-way streets, which are full of ties."""
    from scipy.sparse.csgraph import shortest_path

    side = math.isqrt(4 * shape[0]) + 2
    x, y = np.divmod(np.arange(side**2), side)
    beside = abs(x[:, None] - x) + abs(y[:, None] - y) == 1
    lengths = beside * np.where(random.random(beside.shape) < 0.35, 9, 1)
    cities = random.choice(side**2, shape[0], replace=False)
    return shortest_path(lengths.astype(float), indices=cities)[:, cities]


def _points(random, shape):
    points = random.random((shape[0], 2))
    return np.linalg.norm(points[:, None] - points, axis=2)


def _some_become(value, share):
    return lambda random, shape: np.where(
        random.random(shape) < share, value, random.integers(1, 50, shape)
    )


KINDS = {
    "whole": lambda random, shape: random.integers(1, 1000, shape),
    "ties and zeros": lambda random, shape: random.integers(0, 3, shape),
    "streets": _streets,
    "points": _points,
    "tenths": lambda random, shape: random.integers(1, 9, shape) / 10,
    "tiny": lambda random, shape: random.random(shape) * 1e-300,
    "huge": lambda random, shape: random.integers(0, 2**53, shape),
    "huge and close": lambda random, shape: 10**15 + random.integers(0, 20, shape),
    "all magnitudes": lambda random, shape: 10 ** random.uniform(-200, 200, shape),
    "some forbidding": _some_become(1e30, 0.4),
    "some missing": _some_become(math.inf, 0.5),
}


def problem_of(kind, size, seed, symmetric):
    distances = KINDS[kind](np.random.default_rng(seed), (size, size))
    return TourProblem(np.triu(distances) + np.triu(distances, 1).T if symmetric else distances)


def brute_force(problem):
    size = len(problem.distances)
    return min(problem.length([0, *rest][:size]) for rest in permutations(range(1, size)))


def solved(solver, problem, work=math.inf, seed=0):
    return judge(problem, solver.solve(problem, Deadline(work=work), seed))


def assert_best(result, best):
    """Proved and exactly right for whole numbers, and within the tolerance otherwise."""
    assert result.status == ("unsolvable" if best == math.inf else "optimal"), result.message
    if best < math.inf:
        exact = isinstance(best, int) and best < 2**58
        assert abs(result.cost - best) <= (0 if exact else best * 1e-9)
