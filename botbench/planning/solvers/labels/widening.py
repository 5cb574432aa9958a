"""Run ever wider beams, which settle the small, crowded problems that rounds are slow on."""

import numpy as np

from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.beam import Beam
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.legs import Legs, layers_of
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.prices import Prices, price_layers
from botbench.planning.solvers.labels.standing import Standing

WIDTHS = (100, 2000, 10_000, 50_000, 250_000)
MOST_PRICED_KITS = 18
"""Their tables take 126 MB a layer, and each medkit more doubles that."""
SETS_PER_LABEL = 200
"""The tables are worth filling once a beam is a label wide for this many sets."""
LEGS_WORK, BEAM_WORK, ESTIMATES_PER_WORK = 100_000, 300, 200


def widen(standing: Standing) -> Work:
    network, allowance = standing.network, Deadline(work=LEGS_WORK)
    if standing.guide is None:
        return
    layers = layers_of(network, allowance)
    yield LEGS_WORK - allowance.work_left
    if layers is None:
        return
    prices: dict[Legs, Prices] = {}
    kits = network.kits_per_layer
    for width in WIDTHS:
        if not prices and kits <= MOST_PRICED_KITS and 2**kits <= SETS_PER_LABEL * width:
            prices = yield from price_layers(layers)
        estimates = _estimates(network, standing.guide)
        beam = Beam(network, layers, estimates, prices, width)
        if walk := (yield from beam.run(standing.cost)):
            standing.consider(walk)
        standing.raise_bound(beam.bound)
        yield BEAM_WORK + estimates.size / ESTIMATES_PER_WORK
        if standing.is_settled:
            return


def _estimates(network: Network, guide: Ints) -> Ints:
    """The least cost of the rest of a walk, by node and by health on arriving there."""
    table = np.full((network.size, network.problem.max_health + 1), UNREACHABLE)
    np.minimum.at(table, (guide[:, 0], guide[:, 1]), guide[:, 2])
    return np.minimum.accumulate(table, axis=1)
