"""Two tours often visit the same cities between the same two ends. Each may take the shorter way.

This is the iterative partial transcription of Moebius and others.
"""

import numpy as np

from botbench.planning.solvers.tours.costs import Costs
from botbench.planning.solvers.tours.kernels import Ints


def merged(costs: Costs, one: Ints, other: Ints) -> Ints:
    """A tour that is no longer than either."""
    for _ in range(2):
        for way in (1, -1) if costs.symmetric else (1,):
            one = _transcribed(costs, one, other[::way])
        one, other = other, one
    return min(one, other, key=costs.length)


def _transcribed(costs: Costs, tour: Ints, model: Ints) -> Ints:
    """The tour with the model's stretches where they are shorter.

    Cities get random 64-bit keys that add up to 0. Between two cities both tours visit the same
    others if their sums of keys so far differ by the same amount at both.
    """
    size = len(tour)
    keys = np.random.default_rng(0).integers(2**64, size=size, dtype=np.uint64)
    keys[:1] -= keys.sum(keepdims=True)
    places = model.argsort()[tour]
    differences = keys[tour].cumsum() - keys[model].cumsum()[places]
    order = differences.argsort(kind="stable")
    alike = np.flatnonzero(np.diff(differences[order]) == 0)
    firsts, lasts = order[alike], order[alike + 1]

    own, theirs = (np.append(0, costs.matrix[t, np.roll(t, -1)].cumsum()) for t in (tour, model))
    starts, ends = places[firsts], places[lasts]
    gains = (
        own[lasts] - own[firsts] - (theirs[ends] - theirs[starts] + theirs[-1] * (ends < starts))
    )
    better = np.flatnonzero(gains > 0)
    result, changed = tour.copy(), np.zeros(size, bool)
    for stretch in better[(lasts - firsts)[better].argsort(kind="stable")]:
        first, last = firsts[stretch], lasts[stretch]
        if not changed[first:last].any():
            changed[first:last] = True
            result[first:last] = model.take(starts[stretch] + np.arange(last - first), mode="wrap")
    return result
