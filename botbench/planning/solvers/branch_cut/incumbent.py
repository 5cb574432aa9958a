"""The best tour so far, and what a bound must reach to prove it."""

import math

import numpy as np

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.arcs import Arcs
from botbench.planning.solvers.branch_cut.relaxation import Solution
from botbench.planning.solvers.branch_cut.rounding import cheapest_successors, greedy_tour
from botbench.planning.solvers.local_search.improver import Improver
from botbench.planning.solvers.local_search.population import evolve
from botbench.planning.solvers.tours.costs import Costs, common_divisor

_ROOT_WORK_PER_CITY = 20
_NODE_WORK_PER_CITY = 5


class Incumbent:
    def __init__(self, improver: Improver, deadline: Deadline) -> None:
        self.improver, self._deadline = improver, deadline
        self._spacing = _spacing(improver.costs, deadline)
        self._candidates = improver.graph.candidates

    @property
    def proof(self) -> int:
        return self.improver.costs.proof(self.improver.length)

    @property
    def enough(self) -> int:
        """A bound above this leaves no room for a better tour."""
        return min(self.improver.length - self._spacing, self.proof - 1)

    def rounded_up(self, bound: float) -> int:
        """The next length that a tour can have, but no more than a proof needs."""
        length = self.improver.length
        return min(
            length - (length - math.ceil(bound)) // self._spacing * self._spacing, self.proof
        )

    def improve(self, arcs: Arcs, solution: Solution, *, at_root: bool) -> None:
        """Search near a solution of the relaxation."""
        improver = self.improver
        if at_root:
            candidates = cheapest_successors(arcs, solution, self._candidates)
            improver.graph = improver.graph._replace(candidates=candidates)
            self._deadline.spend(arcs.count / 4)
        improver.restart(greedy_tour(arcs, solution))
        self._deadline.spend(100 + 2 * arcs.size)
        work = arcs.size * (_ROOT_WORK_PER_CITY if at_root else _NODE_WORK_PER_CITY)
        improver.run(work, self._deadline, self.rounded_up(solution.bound))

    def evolve(self, bound: int) -> None:
        evolve(self.improver, bound, self._deadline)


def _spacing(costs: Costs, deadline: Deadline) -> int:
    """All tours differ by multiples of this: on a grid, by an even number of cells.

    A tour is the sum of the ways from and to city 0, less what its other arcs save on them.
    """
    matrix = costs.matrix
    savings = matrix[1:, :1] + matrix[:1, 1:] - matrix[1:, 1:]
    savings -= savings[0, 1]
    np.fill_diagonal(savings, 0)
    return common_divisor(np.abs(savings, out=savings), deadline)
