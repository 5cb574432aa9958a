"""Run ever wider beams, which settle the small, crowded problems that rounds are slow on."""

import numpy as np

from botbench.core.ranges import Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.assignment_prices import AssignmentPrices
from botbench.planning.solvers.labels.beam import Beam, suits_beams
from botbench.planning.solvers.labels.fronts import UNREACHABLE
from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.legs import layers_of
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.prices import price_layers
from botbench.planning.solvers.labels.standing import Standing
from botbench.planning.solvers.labels.table_prices import TablePrices

WIDTHS = (100, 2000, 15_000, 250_000)
MOST_TABLE_KITS = 18
"""Their tables take 126 MB a layer, and each medkit more doubles that."""
SETS_PER_LABEL = 200
"""The tables are worth filling once a beam is a label wide for this many sets."""
LEGS_WORK, BEAM_WORK, ESTIMATES_PER_WORK = 100_000, 300, 200


def widen(standing: Standing) -> Work:
    network, allowance = standing.network, Deadline(work=LEGS_WORK)
    if not suits_beams(network):
        return
    layers = layers_of(network, allowance)
    yield LEGS_WORK - allowance.work_left
    if layers is None:
        return
    prices = yield from price_layers(layers, AssignmentPrices)
    kits = network.kits_per_layer
    wants_tables = kits <= MOST_TABLE_KITS
    for width in WIDTHS:
        if wants_tables and 2**kits <= SETS_PER_LABEL * width:
            prices, wants_tables = (yield from price_layers(layers, TablePrices)), False
        estimates = _estimates(network, standing.guide)
        beam = Beam(network, layers, estimates, prices, width)
        if walk := (yield from beam.run(standing.cost)):
            standing.consider(walk)
        standing.raise_bound(beam.bound)
        yield BEAM_WORK + estimates.size / ESTIMATES_PER_WORK
        if standing.is_settled:
            return


def _estimates(network: Network, guide: Ints | None) -> Ints:
    """The least cost of the rest of a walk, by node and by health on arriving there."""
    shape = (network.size, network.problem.max_health + 1)
    if guide is None:
        return np.zeros(shape, np.int64)
    table = np.full(shape, UNREACHABLE)
    np.minimum.at(table, (guide[:, 0], guide[:, 1]), guide[:, 2])
    return np.minimum.accumulate(table, axis=1)
