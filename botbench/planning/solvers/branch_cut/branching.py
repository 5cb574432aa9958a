"""Splitting a part of the search in two.

Mazes have many equally good arcs, so forbidding one often changes nothing. A split may therefore
also ask whether the tour enters a set of cities once or more often.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botbench.planning.solvers.branch_cut.arcs import ArcSet, Rows
from botbench.planning.solvers.branch_cut.relaxation import Relaxation, Solution
from botbench.planning.solvers.branch_cut.subtours import EPSILON, NarrowSets
from botbench.planning.solvers.tours.kernels import Flags, Floats

_ARCS_TRIED = 3
_SETS_TRIED = 4
_TRIAL_PIVOTS = 50
_LEAST_GAIN = 0.01


class Choice(NamedTuple):
    """Whether the tour uses an arc, or whether it visits a set of cities in one go."""

    subject: int | Flags
    yes: bool


def choice_rows(arcs: ArcSet, choices: Sequence[Choice]) -> Rows:
    table, limits = arcs.blank_rows(len(choices))
    for row, (subject, yes) in enumerate(choices):
        if isinstance(subject, int):
            table[row, subject] = most = 1
        else:
            (table[row],), (most,) = arcs.subtour_rows(subject[None])
        table[row] *= -1 if yes else 1
        limits[row] = -most if yes else most - 1
    return Rows(table, limits)


def split(
    lp: Relaxation, solution: Solution, narrow: NarrowSets, made: Sequence[Choice], enough: int
) -> list[Choice]:
    """The two choices that raise the bound most in a trial, the more hopeful one last.

    There are none if the choices made leave only this solution.
    """
    subjects: list[int | Flags] = [
        *_doubtful_arcs(lp.arcs, solution.x, made),
        *_doubtful_sets(narrow),
    ]
    choices = [Choice(subject, yes) for subject in subjects for yes in (False, True)]
    if len(subjects) <= 1:
        return choices
    gap, best, pair = max(enough - solution.bound, EPSILON), 0.0, choices[:2]
    with lp.trying(choice_rows(lp.arcs, choices), _TRIAL_PIVOTS) as estimate:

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


def _doubtful_arcs(arcs: ArcSet, x: Floats, made: Sequence[Choice]) -> list[int]:
    """Long arcs near one half. If none is fractional, any arc in use that is not yet chosen."""
    free = x > EPSILON
    free[[subject for subject, _ in made if isinstance(subject, int)]] = False
    used = np.flatnonzero(free)
    doubt = np.minimum(x[used], 1 - x[used]) * np.sqrt(arcs.lengths[used] + 1)
    count = max(1, min(_ARCS_TRIED, int(np.count_nonzero(x[used] < 1 - EPSILON))))
    return list(map(int, used[(-doubt).argsort(kind="stable")[:count]]))


def _doubtful_sets(narrow: NarrowSets) -> list[Flags]:
    """Large sets that are entered about one and a half times."""
    doubt = np.minimum(narrow.slacks, 1 - narrow.slacks)
    order = (-doubt * narrow.sizes**0.25).argsort(kind="stable")[:_SETS_TRIED]
    return [narrow.sets[number].copy() for number in order if doubt[number] > 0.15]
