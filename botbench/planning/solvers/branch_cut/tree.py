"""Branch and cut: tighten the relaxation with cuts, and split the search where that stalls."""

import heapq
import itertools
from typing import NamedTuple

import numpy as np

from botbench.planning.solvers.branch_cut.arcs import Rows
from botbench.planning.solvers.branch_cut.branching import Choice, choice_rows, split
from botbench.planning.solvers.branch_cut.incumbent import BestTour
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.subtours import EPSILON, NarrowSets, narrow_sets
from botbench.planning.solvers.branch_cut.zero_half import zero_half_cuts
from botbench.planning.solvers.tours.base import Found, Offer

_SHELVED = 500
_RECALLED = 40
_LEAST_VIOLATION = 0.1
_PLENTY = 10


class _Patience(NamedTuple):
    """Cutting has stalled when `rounds` rounds close less than `share` of the gap."""

    rounds: int
    share: float
    most_rounds: int

    def stalled(self, bounds: list[float], enough: int) -> bool:
        if len(bounds) <= self.rounds:
            return False
        return bounds[-1] - bounds[-1 - self.rounds] < self.share * (enough - bounds[-1])


_AT_ROOT = _Patience(rounds=8, share=0.05, most_rounds=200)
_AT_NODE = _Patience(rounds=1, share=0.05, most_rounds=30)
_ROUNDS_PER_ROUNDING = 6
_EVOLUTION_SPACING = 8
"""The tour is evolved at the root, and again whenever the tree has grown this many times."""
_GLARING = -0.2
"""A subtour with less slack than this is cut off even when cutting has stalled."""


class _Node(NamedTuple):
    """The lowest bound comes first, and then the youngest node, for which the LP is still warm."""

    bound: int
    rank: int
    choices: tuple[Choice, ...]


class CutTree:
    def __init__(self, lp: Relaxation, best: BestTour, bound: int, offer: Offer) -> None:
        """The relaxation must hold the best tour's arcs."""
        self._lp, self._best, self._offer = lp, best, offer
        self._separator = Separator(lp)
        self._anchor = best.improver.tour
        """This tour's arcs stay, so that the relaxation always has a solution."""
        self._choices: tuple[Choice, ...] = ()
        self.bound, self._nodes = bound, 0

    def found(self) -> Found:
        stats = {"expansions": self._nodes, "pivots": self._lp.simplex.pivots}
        return Found(self._best.improver.tour, self._best.rounded_up(self.bound), stats)

    def explore(self) -> None:
        ranks = itertools.count(0, -1)
        queue = [_Node(self.bound, next(ranks), ())]
        evolve_at = 1
        while queue and queue[0].bound <= self._best.enough:
            self.bound, _, choices = heapq.heappop(queue)
            self._nodes += 1
            self._go_to(choices)
            if (open_end := self._cut()) is None:
                continue
            solution, narrow = open_end
            if self._nodes >= evolve_at:
                self._best.evolve(self.bound)
                self._offer(self.found())
                evolve_at = _EVOLUTION_SPACING * self._nodes
            bound = max(self.bound, self._best.rounded_up(solution.bound))
            for choice in split(self._lp, solution, narrow, choices, self._best.enough):
                heapq.heappush(queue, _Node(bound, next(ranks), (*choices, choice)))
        self.bound = self._best.proof

    def _go_to(self, choices: tuple[Choice, ...]) -> None:
        shared = sum(old is new for old, new in zip(self._choices, choices, strict=False))
        self._lp.branch(shared, choice_rows(self._lp.arcs, choices[shared:]))
        self._choices = choices

    def _cut(self) -> tuple[Solution, NarrowSets] | None:
        """Add cuts until they stall. Gives None as soon as no better tour can lie here."""
        lp, best, at_root = self._lp, self._best, not self._choices
        patience, bounds = _AT_ROOT if at_root else _AT_NODE, []
        while (solution := self._solve()).bound <= best.enough:
            bounds.append(solution.bound)
            stalled = patience.stalled(bounds, best.enough)
            narrow = narrow_sets(lp.arcs, solution.x)
            lp.deadline.spend(150 + lp.arcs.size**2 / 250)
            cuts = self._separator.cuts(solution, narrow, thorough=not stalled)
            done = len(cuts.limits) == 0 or len(bounds) >= patience.most_rounds
            done |= stalled and bool((narrow.slacks > _GLARING).all())
            if done or (at_root and len(bounds) % _ROUNDS_PER_ROUNDING == 0):
                best.improve(lp.arcs, solution, at_root=at_root)
                self._offer(self.found())
            if solution.bound > best.enough:
                break
            if not done:
                lp.add(cuts, cuts=True)
            if at_root and self._drop_arcs(solution, 0.99 if done else 0.7):
                bounds = bounds[:-1] if done else bounds
            elif done:
                return solution, narrow
        return None

    def _solve(self) -> Solution:
        solution = self._lp.solve(self._best.enough)
        purged = self._lp.purge()
        if self._choices:
            self._separator.shelve(purged)
        else:
            self.bound = max(self.bound, self._best.rounded_up(solution.bound))
        return solution

    def _drop_arcs(self, solution: Solution, share: float) -> bool:
        """Forget the arcs that no better tour uses, if less than this share would stay."""
        keep = solution.bound + solution.reduced_costs <= self._best.enough
        keep[self._lp.arcs.of_tour(self._anchor)] = True
        if keep.mean() >= share:
            return False
        self._lp.narrow(keep)
        return True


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
