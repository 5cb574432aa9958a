"""The best exact peer for symmetric tours: a subtour-elimination loop on HiGHS's MIP solver."""

import highspy
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def shortest_length(distances):
    """One model is kept throughout, and every subtour of a solution is forbidden at once."""
    size = len(distances)
    tails, heads = np.triu_indices(size, 1)
    lengths = distances[tails, heads].astype(np.int64)
    unit = np.gcd.reduce(lengths)
    model = _binary_model(lengths // unit)
    for city in range(size):
        _add_row(model, (tails == city) | (heads == city), 2, 2)
    while True:
        model.run()
        used = np.array(model.getSolution().col_value) > 0.5
        graph = coo_array((np.ones(size), (tails[used], heads[used])), shape=(size, size))
        count, loop = connected_components(graph, directed=False)
        if count == 1:
            return int(lengths[used].sum())
        for number in range(count):
            inside = loop == number
            inside ^= 2 * inside.sum() > size
            _add_row(model, inside[tails] & inside[heads], 0, inside.sum() - 1)


def _binary_model(costs):
    model, count = highspy.Highs(), len(costs)
    for name, value in {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 0.99}.items():
        model.setOptionValue(name, value)
    columns = np.arange(count, dtype=np.int32)
    model.addVars(count, np.zeros(count), np.ones(count))
    model.changeColsCost(count, columns, costs.astype(float))
    model.changeColsIntegrality(count, columns, np.ones(count, np.uint8))
    return model


def _add_row(model, edges, lower, upper):
    columns = np.flatnonzero(edges).astype(np.int32)
    model.addRow(lower, upper, len(columns), columns, np.ones(len(columns)))
