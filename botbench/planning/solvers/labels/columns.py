"""The variables of the integer programme, and the inequalities that every route obeys.

There is a y for each stop, which says whether it is made, and an x for each leg. One more leg
closes the route to a cycle: it leads from home, where health is full, to the start, and its damage
leaves the health that the bot starts with.

Every inequality is a row of coefficients whose sum is at most 0. The start's y, which is always 1,
carries any constant. No inequality asks which way a leg is walked, so where legs between medkits
have mirror images, each two share one x. A few hard one-way legs do not spoil that: they count as
two-way, and a route that walks one backwards is cut off when it turns up.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from botbench.core.ranges import Flags, Floats, Ints
from botbench.planning.solvers.labels.search import NONE
from botbench.planning.solvers.labels.stops import StopGraph

Table = NDArray[np.int16]
"""A line for each inequality. Twice the greatest `max_health` fits."""


@dataclass(frozen=True, eq=False)
class Columns:
    """First the stops, whose tail and head are themselves, then the closing leg, then the legs."""

    stops: StopGraph
    is_symmetric: bool
    ids: Ints
    """Each column's number before any were dropped."""
    tails: Ints
    heads: Ints
    costs: Ints
    damages: Table
    legs: Ints
    mirrors: Ints

    @classmethod
    def of(cls, stops: StopGraph) -> Self:
        size, problem = len(stops), stops.network.problem
        legs, mirrors = np.arange(len(stops.costs)), _mirrors(stops)
        is_inner = (stops.kits[stops.tails] != NONE) & (stops.kits[stops.heads] != NONE)
        is_symmetric = bool(
            (2 * stops.damages >= problem.max_health)[is_inner & (mirrors == NONE)].all()
        )
        mirrors[~(is_inner & is_symmetric)] = NONE
        ahead = np.array([stops.tails, stops.heads, stops.costs, stops.damages])
        is_usable = (stops.tails > 0) | (stops.damages < problem.health)
        legs = legs[is_usable & (mirrors < legs)]
        own = np.zeros((6, size + 1), np.int64)
        own[:2], own[4:] = np.arange(size + 1), NONE
        own[:4, size] = size - 1, 0, 0, problem.max_health - problem.health
        tails, heads, costs, damages, legs, mirrors = np.hstack(
            [own, np.vstack([ahead[:, legs], legs, mirrors[legs]])]
        )
        ids = np.arange(len(legs))
        return cls(
            stops, is_symmetric, ids, tails, heads, costs, damages.astype(np.int16), legs, mirrors
        )

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, kept: Flags) -> Self:
        names = ("ids", "tails", "heads", "costs", "damages", "legs", "mirrors")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def degree_rows(self) -> tuple[Ints, Ints, int]:
        """The equations of each column's tail and head, and how many there are.

        A stop is left once and entered once if it is made. Where legs have no direction the two
        equations are one. A leg counts 1 in each of its two, and a stop -1.
        """
        size = len(self.stops)
        directed = self.stops.terminals if self.is_symmetric else np.arange(size)
        entering = np.arange(size)
        entering[directed] = size + np.arange(len(directed))
        return self.tails, entering[self.heads], size + len(directed)

    def subtour_rows(self, sets: Flags, members: Ints, compared: Ints) -> Table:
        """If a member of a set without the start is made, the set is entered and left.

        Given the degree equations, that is to say that the legs within it are fewer than its other
        stops. Each row takes the form that has fewer entries in the `compared` columns.
        """
        size, lines = len(self.stops), np.arange(len(sets))
        tails, heads = sets.take(self.tails, axis=1), sets.take(self.heads, axis=1)
        within, across = tails & heads, tails ^ heads
        is_small = within[:, compared].sum(axis=1) < across[:, compared].sum(axis=1)
        table = np.negative(across, dtype=np.int16)
        table[is_small] = within[is_small]
        table[:, :size] *= -1
        table[lines, members] += np.where(is_small, 1, 2).astype(np.int16)
        return table

    def health_rows(self, sets: Flags) -> Table:
        """The damage on the way into, within and out of a set is paid for.

        Each visit to the set brings at most full health, and must end with 1. So it has
        `max_health - 1` to spend, half of which is credited to each of its two crossings, and
        the set's medkits pay for the rest. The rows are doubled.
        """
        tails, heads = sets.take(self.tails, axis=1), sets.take(self.heads, axis=1)
        credit = np.int16(self.stops.network.problem.max_health - 1)
        table: Table = (tails | heads) * (2 * self.damages) - (tails ^ heads) * credit
        table[:, : len(self.stops)] = -2 * self.stops.heals * sets
        return table

    def first_exit_rows(self, inside: Flags, toll: int) -> Table:
        """A set holds the start and is left by no leg of less damage than `toll`.

        The route must gather enough before it first leaves, whatever it gains later. In one row
        half of each heal goes to the stop's two legs, and a leg that might come later counts only
        if it gains. In the other, the heals must pay for the safest way out.
        """
        heals, terminals = self.stops.heals * inside, self.stops.terminals
        tails, heads = inside[self.tails], inside[self.heads]
        gains = (
            heals[self.tails] + heals[self.heads] - 2 * self.damages + 2 * toll * (tails ^ heads)
        )
        is_earlier = np.maximum(self.tails, self.heads) <= terminals[inside[terminals]][-1]
        table = np.zeros((2, len(self)), np.int64)
        table[0] = -gains * (self.legs != NONE) * (tails | heads) * (is_earlier | (gains > 0))
        table[1, : len(heals)] = -heals
        spare, way_out = (
            self.stops.network.problem.health - 1,
            self.stops.least_damages[~inside].min(),
        )
        table[:, 0] = 2 * (toll - spare), min(way_out - spare, np.iinfo(np.int16).max)
        return table.astype(np.int16)

    def path_row(self, path: Ints) -> Table:
        """These columns are not all used."""
        table = np.zeros((1, len(self)), np.int16)
        table[0, path], table[0, 0] = 1, 1 - len(path)
        return table

    def follow(self, x: Floats) -> tuple[Ints, Ints, Ints]:
        """Go depth first from the start, by the greatest x. A whole solution gives its route.

        Returns the stops reached, and the column and the leg, if any, by which each was.
        """
        support = np.flatnonzero((x > 1e-6) & (self.legs != NONE))
        support = support[np.argsort(x[support], kind="stable")]
        onwards: list[list[tuple[int, int, int]]] = [[] for _ in range(len(self.stops))]
        is_two_way = self.is_symmetric & (self.stops.kits != NONE)
        parts = [part[support] for part in (self.tails, self.heads, self.legs, self.mirrors)]
        for column, tail, head, leg, mirror in np.column_stack([support, *parts]).tolist():
            onwards[tail].append((head, column, leg))
            if is_two_way[tail] and is_two_way[head]:
                onwards[head].append((tail, column, mirror))
        reached, stack = {}, onwards[0]
        while stack:
            if (way := stack.pop())[0] not in reached:
                reached[way[0]] = way
                stack += onwards[way[0]]
        stops, columns, legs = np.array(list(reached.values()), np.int64).reshape(-1, 3).T
        return stops, columns, legs


def _mirrors(stops: StopGraph) -> Ints:
    """For each leg, the one that goes back with the same cost and damage, or NONE."""
    size, most = len(stops), stops.network.problem.max_health
    keys = (stops.tails * size + stops.heads) * most - stops.damages
    wanted = (stops.heads * size + stops.tails) * most - stops.damages
    found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where((keys[found] == wanted) & (stops.costs[found] == stops.costs), found, NONE)
