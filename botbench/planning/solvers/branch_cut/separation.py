"""Finding inequalities that all tours obey and a solution of the relaxation breaks."""

import numpy as np

from botbench.planning.solvers.branch_cut.arcs import Rows
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.shrinking import EPSILON, NarrowSets
from botbench.planning.solvers.branch_cut.zero_half import zero_half_cuts

_SHELVED = 500
_RECALLED = 40
_LEAST_VIOLATION = 0.1
_PLENTY = 10


class Separator:
    def __init__(self, lp: Relaxation) -> None:
        self._lp = lp
        self._shelf: Rows | None = None

    def shelve(self, cuts: Rows) -> None:
        """Keep cuts that one node no longer needs for the next. The arcs must stay as they are."""
        self._shelf = (cuts.plus(self._shelf) if self._shelf else cuts).pick(slice(_SHELVED))

    def cuts(self, solution: Solution, narrow: NarrowSets, *, thorough: bool) -> Rows:
        """The cheap kinds first. Zero-half cuts only if `thorough` and there are few others."""
        cuts = self._lp.arcs.subtour_rows(narrow.violated())
        if self._shelf:
            cuts = cuts.plus(self._recall(self._shelf, solution))
        if thorough and len(cuts.limits) < _PLENTY:
            cuts = cuts.plus(zero_half_cuts(self._lp, solution, narrow))
        return cuts

    def _recall(self, shelf: Rows, solution: Solution) -> Rows:
        support = np.flatnonzero(solution.x > EPSILON)
        table = shelf.on(support).coefficients
        violations = np.einsum("ij,j", table, solution.x[support]) - shelf.limits
        worst = (-violations).argsort(kind="stable")[:_RECALLED]
        recalled = np.zeros(len(table), bool)
        recalled[worst] = violations[worst] > _LEAST_VIOLATION
        self._shelf = shelf.pick(~recalled)
        self._lp.deadline.spend(50 + table.size / 500)
        return shelf.pick(recalled)
