"""Splitting a part of the search in two.

Mazes have many equally good arcs, so forbidding one often changes nothing. A split may therefore
also ask whether the tour enters a set of cities once or more often.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botbench.planning.solvers.branch_cut.pool import CutPool
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.subtours import EPSILON, NarrowSets
from botbench.planning.solvers.tours.kernels import Flags, Ints

_ARCS_TRIED = 3
_SETS_TRIED = 4
_TRIAL_PIVOTS = 35
_LEAST_GAIN = 0.01

Arc = tuple[int, int]


class Choice(NamedTuple):
    """Whether the tour uses an arc, or whether it visits a set of cities in one go."""

    subject: Arc | Flags
    yes: bool


def choice_rows(pool: CutPool, choices: Sequence[Choice]) -> Ints:
    """The subject's inequality is tight if the answer is yes, and slack by 1 or more if no."""
    slots = np.empty(len(choices), np.int64)
    for row, (subject, yes) in enumerate(choices):
        is_arc = isinstance(subject, tuple)
        (slot,) = pool.arc_bound(*subject) if is_arc else pool.subtours(np.asarray(subject)[None])
        if yes:
            pool.stored.tables[slot, :3, :3] *= -1
            pool.stored.limits[slot] *= -1
        else:
            pool.stored.limits[slot] -= 1
        slots[row] = slot
    return slots


def split(
    lp: Relaxation, solution: Solution, narrow: NarrowSets, made: Sequence[Choice], enough: int
) -> list[Choice]:
    """The two choices that raise the bound most in a trial, the more hopeful one last.

    There are none if the choices made leave only this solution.
    """
    subjects: list[Arc | Flags] = [*_doubtful_arcs(lp, solution, made), *_doubtful_sets(narrow)]
    choices = [Choice(subject, yes) for subject in subjects for yes in (False, True)]
    if len(subjects) <= 1:
        return choices
    gap, best, pair = max(enough - solution.bound, EPSILON), 0.0, choices[:2]
    with lp.trying(choice_rows(lp.pool, choices), _TRIAL_PIVOTS) as estimate:

        def gain(number: int) -> float:
            return min(1.0, max(_LEAST_GAIN, (estimate(number) - solution.bound) / gap))

        for number in range(0, len(choices), 2):
            no = gain(number)
            if no * min(1.0, 3 * no + 0.1) <= best:
                continue  # The other side is seldom good enough to make up for it.
            yes = gain(number + 1)
            if no * yes > best:
                best, pair = no * yes, choices[number : number + 2][:: 1 if no > yes else -1]
    return pair


def _doubtful_arcs(lp: Relaxation, solution: Solution, made: Sequence[Choice]) -> list[Arc]:
    """Long arcs near one half. If none is fractional, any arc in use that is not yet chosen."""
    tails, heads, x = solution.support()
    doubt = np.minimum(x, 1 - x) * np.sqrt(lp.arcs.costs.matrix[tails, heads] + 1)
    count = max(1, min(_ARCS_TRIED, int(np.count_nonzero(abs(x - 0.5) < 0.5 - EPSILON))))
    chosen = {subject for subject, _ in made if isinstance(subject, tuple)}
    order = (-doubt).argsort(kind="stable")[: count + len(chosen)]
    arcs = zip(tails[order].tolist(), heads[order].tolist(), strict=True)
    return [arc for arc in arcs if arc not in chosen][:count]


def _doubtful_sets(narrow: NarrowSets) -> list[Flags]:
    """Large sets that are entered about one and a half times."""
    doubt = np.minimum(narrow.slacks, 1 - narrow.slacks)
    order = (-doubt * narrow.sizes**0.25).argsort(kind="stable")[:_SETS_TRIED]
    return list(narrow.members(order[doubt[order] > 0.15]))
