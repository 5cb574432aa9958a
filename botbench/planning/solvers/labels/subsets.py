"""The compiled step of the beam search, which is that of Held and Karp's dynamic programme.

Every way to have taken a set of medkits, with a given one last, comes from the labels that hold the
set without it. So one pass over labels in order of their sets finds each front, with no look-ups.
"""

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.kernel import kernel

Visits = NDArray[np.void]
VISIT = np.dtype(
    [
        ("used", "i8"),  # a bit for each medkit of the layer
        ("cost", "i8"),
        ("total", "i8"),  # with the estimate of the rest
        *((name, "i4") for name in ("health", "stop", "parent", "leg")),
    ]
)
TICKS_PER_SLICE = 1_000_000


@kernel
def visit(
    labels: Visits,
    place: int,
    stop: int,
    bit: int,
    heal: int,
    first_leg: Ints,
    legs: Ints,
    estimates: Ints,
    limit: int,
    cheapest: Visits,
    found: Visits,
) -> tuple[int, int, int]:
    """Lead labels from `place` on to the stop. Returns the next place, the count found and ticks.

    The exit has no `bit`, since the sets end there. `cheapest` is a blank slot for each health.
    """
    count = ticks = 0
    most = len(cheapest) - 1
    while place < len(labels) and count + most <= len(found) and ticks < TICKS_PER_SLICE:
        used, lowest, highest = labels[place]["used"], most, 0
        while place < len(labels) and (labels[place]["used"] == used or not bit):
            label = labels[place]
            place += 1
            ticks += 1
            if used & bit:
                continue
            for leg in range(first_leg[label["stop"]], first_leg[label["stop"] + 1]):
                cost, health = label["cost"] + legs[leg, 0], label["health"] - legs[leg, 1]
                ticks += 2
                if health <= 0 or estimates[health] >= limit - cost:
                    continue
                healed = min(health + heal, most)
                slot = cheapest[healed]
                if cost < slot["cost"]:
                    slot["cost"], slot["total"] = cost, cost + estimates[health]
                    slot["parent"], slot["leg"] = place - 1, leg
                    lowest, highest = min(lowest, healed), max(highest, healed)
        least = UNREACHABLE
        for health in range(highest, lowest - 1, -1):
            slot = cheapest[health]
            ticks += 1
            if slot["cost"] < least:
                least = slot["cost"]
                slot["used"], slot["health"], slot["stop"] = used | bit if bit else 0, health, stop
                found[count] = slot
                count += 1
            slot["cost"] = UNREACHABLE
    return place, count, ticks
