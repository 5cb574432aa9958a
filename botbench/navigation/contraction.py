"""Join the stops of a nav graph by the crossings between them.

Damage depends on when the bot last entered the water, so it is exact only from one dry spot to the
next. Labels (partial paths) grow from all stops at once, an edge a round, until they reach dry
ground or would kill. A label is dropped when another from the same stop reached the same point with
no more cost and no more exposure.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.ranges import Ints, matches, spread
from botbench.core.rules import RUN_SPEED, SUPER_HEALTH
from botbench.core.sweep import Floats
from botbench.navigation.damage import (
    HALT_LOSS,
    edge_costs,
    headings,
    hits,
    reentry_damage,
    start_losses,
    turn_losses,
)

MAX_LABELS = 24_000_000
_BATCH, _PLACES_PER_BATCH, _FAIR_SAMPLE = 1024, 1_000_000, 32
_TOLERANCE = 1e-6

Mask = NDArray[np.bool_]
Labels = NDArray[np.void]
_LABEL = np.dtype(
    [
        ("source", np.int32),
        ("node", np.int32),
        ("parent", np.int32),  # the number of the label that this one extends, or -1
        ("hazard", np.int32),  # the worst that it has met
        ("reentries", np.int32),  # damage from entering liquid again
        ("damage", np.int32),
        ("cost", np.int64),
        ("wet", np.float64),  # with what starts and turns lose
        ("edge", np.int32),  # its last
        ("halts", np.int32),  # at most, for a drain
    ]
)


@dataclass(frozen=True, eq=False)
class Crossings:
    rows: Ints
    """From, to, cost and damage."""
    ends: Ints
    """The label that each row stands for."""
    nodes: NDArray[np.int32]
    parents: NDArray[np.int32]

    def path(self, row: int) -> list[int]:
        """The nav points of a crossing, without the one that it leaves."""
        backwards, label = [], self.ends[row]
        while self.parents[label] >= 0:
            backwards.append(int(self.nodes[label]))
            label = self.parents[label]
        return backwards[::-1]


def safe_points(known: KnownMap) -> Mask:
    """Where no pain timer runs."""
    return ~known.wet_points & (known.drain == 0)


def crossings(known: KnownMap, stops: Mask, health: int) -> Crossings:
    """The ways between two stops that `health` survives, and no other beats on cost and damage."""
    parts, before = [], 0
    for labels in _batches(known, np.flatnonzero(stops), health):
        ends = np.flatnonzero(stops[labels["node"]] & (labels["node"] != labels["source"]))
        parts.append((labels[ends], before + ends, labels["node"].copy(), labels["parent"].copy()))
        before += len(labels)
    arrived, ends, nodes, parents = map(np.concatenate, zip(*parts, strict=True))
    best = _unbeaten(_places(arrived), arrived["cost"], arrived["damage"])
    rows = np.column_stack([arrived[name][best] for name in ("source", "node", "cost", "damage")])
    return Crossings(rows, ends[best], nodes, parents)


def _batches(known: KnownMap, sources: Ints, health: int) -> Iterator[Labels]:
    """Each batch samples the whole level, so the first already shows when there are too many."""
    search, count, before = _LabelSearch(known, health), math.ceil(len(sources) / _BATCH), 0
    # Few stops on a large level may each reach all of it.
    places = len(sources) * len(known.points)
    count = max(count, min(len(sources), _FAIR_SAMPLE, places // _PLACES_PER_BATCH))
    for batch in range(count):
        labels = search.run(sources[batch::count], MAX_LABELS * (batch + 1) // count - before)
        labels["parent"] += before * (labels["parent"] >= 0)
        before += len(labels)
        yield labels


def _places(labels: Labels) -> Ints:
    """One key for each pair of source and node."""
    return labels["source"].astype(np.int64) << 32 | labels["node"]


def _unbeaten(places: Ints, costs: Ints, harms: Floats) -> Ints:
    """The Pareto front of each place, ordered by place. Harms are survivable."""
    order = np.lexsort((harms, costs, places))
    rank = np.cumsum(np.diff(places[order], prepend=-1) != 0)
    # Each place lies wholly below the one before, so one running minimum serves them all.
    lowered = harms[order] - rank * 2.0 * SUPER_HEALTH
    least_before = np.concatenate([[np.inf], np.minimum.accumulate(lowered)])[:-1]
    return order[lowered < least_before - _TOLERANCE]


class _LabelSearch:
    def __init__(self, known: KnownMap, health: int) -> None:
        self.known, self.health = known, health
        self.headings, self.start_losses = headings(known), start_losses(known)
        self.edge_order = np.argsort(known.edges[:, 0], kind="stable")
        self.degrees = np.bincount(known.edges[:, 0], minlength=len(known.points))
        self.first_edges = np.cumsum(self.degrees) - self.degrees
        self.edge_costs, self.reentry = edge_costs(known), reentry_damage(known)
        self.safe = safe_points(known)

    def run(self, sources: Ints, most_labels: int) -> Labels:
        # The labels so far, ordered by place.
        self.places: Ints = np.empty(0, np.int64)
        self.costs: Ints = np.empty(0, np.int64)
        self.exposures: Floats = np.empty(0)
        front = np.zeros(len(sources), _LABEL)
        front["source"], front["node"], front["parent"] = sources, sources, -1
        rounds, growing = [self.admit(front)], np.arange(len(front))
        while len(growing):
            if len(self.places) + self.degrees[front["node"][growing]].sum() > most_labels:
                raise InputError(
                    "the level is too large for the contracted graph: "
                    f"over {MAX_LABELS:,} ways lead from dry ground into the water"
                )
            numbers = len(self.places) - len(front) + growing
            front = self.admit(self.extend(front.take(growing), numbers))
            rounds.append(front)
            growing = np.flatnonzero(~self.safe[front["node"]])
        return np.concatenate(rounds)

    def extend(self, labels: Labels, numbers: Ints) -> Labels:
        """Each label along each edge that leaves its end, if the bot survives."""
        known, degrees = self.known, self.degrees[labels["node"]]
        parent, slot = spread(self.first_edges[labels["node"]], degrees)
        edge, longer = self.edge_order[slot], labels.take(parent)
        hazard = known.hazards[edge]
        same_liquid = known.wet_points[longer["node"]] & (hazard == longer["hazard"])
        longer["reentries"] += self.reentry[edge] + hazard * ((longer["wet"] > 0) & ~same_liquid)
        longer["wet"] += known.wet_lengths[edge] + self.losses(longer, edge)
        enters = (hazard > 0) & ~known.wet_points[longer["node"]]
        longer["halts"] += enters | (longer["parent"] < 0)
        longer["edge"] = edge
        longer["node"], longer["parent"] = known.edges[edge, 1], numbers[parent]
        longer["hazard"] = np.maximum(longer["hazard"], hazard)
        longer["cost"] += self.edge_costs[edge]
        damage = longer["hazard"] * hits(longer["wet"]) + longer["reentries"]
        if known.drain:
            damage += known.drain * hits(longer["cost"] + HALT_LOSS * longer["halts"])
        longer["damage"] = damage
        return longer.compress(damage < self.health)

    def losses(self, labels: Labels, edges: Ints) -> Floats:
        """What each label loses in the water by taking its edge: a turn there, or else a start."""
        turns = self.known.wet_points[labels["node"]] & (labels["parent"] >= 0)
        headings = self.headings[labels["edge"]], self.headings[edges]
        turning = turn_losses(*headings, self.known.ground_friction)
        return np.where(turns, turning, self.start_losses[edges])

    def admit(self, labels: Labels) -> Labels:
        """Remember and return the labels that neither each other nor earlier ones beat."""
        places, costs = _places(labels), labels["cost"]
        exposures = labels["reentries"] + labels["hazard"] * labels["wet"] / RUN_SPEED
        kept = _unbeaten(places, costs, exposures)
        new, old = matches(places[kept], self.places)
        beaten = self.costs[old] <= costs[kept[new]]
        beaten &= self.exposures[old] <= exposures[kept[new]] + _TOLERANCE
        kept = np.delete(kept, new[beaten])
        slots = np.searchsorted(self.places, places[kept])
        self.places = np.insert(self.places, slots, places[kept])
        self.costs = np.insert(self.costs, slots, costs[kept])
        self.exposures = np.insert(self.exposures, slots, exposures[kept])
        return labels.take(kept)
