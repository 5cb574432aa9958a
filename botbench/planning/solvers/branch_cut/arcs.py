"""The arcs that a better tour could use."""

import numpy as np

from botbench.planning.solvers.tours.costs import Costs, Tour
from botbench.planning.solvers.tours.kernels import Ints


class ArcSet:
    """In the order of their tails. Symmetric costs have one arc for both directions."""

    def __init__(self, costs: Costs, codes: Ints) -> None:
        self.costs, self.codes, self.count = costs, codes, len(codes)
        self.size = len(costs.matrix)
        self.tails = codes // self.size
        self.heads = codes - self.tails * self.size
        self.starts = np.searchsorted(self.tails, np.arange(self.size + 1))
        """Where each city's arcs begin."""
        self.lengths = costs.matrix.ravel()[codes].astype(np.float64)
        self.degree = 2 if costs.symmetric else 1
        self.equations = self.size if costs.symmetric else 2 * self.size
        """An arc counts in the degree equation of its tail, and in its head's among the last."""

    def between(self, tails: Ints, heads: Ints) -> Ints:
        """The numbers of those of these arcs that are here."""
        codes = self.costs.arc_codes(tails, heads)
        places = np.searchsorted(self.codes, codes).clip(max=self.count - 1)
        return places[self.codes[places] == codes]

    def of_tour(self, tour: Tour) -> Ints:
        return self.between(np.asarray(tour), np.roll(tour, -1))
