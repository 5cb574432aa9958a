"""From a known map to the survival problem over the medkits around a bot."""

from dataclasses import replace

import numpy as np

from botbench.core import rules
from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.level import Travel
from botbench.core.ranges import Floats, matches
from botbench.core.rules import HEALS, HEALS_UP_TO
from botbench.core.survival import HORIZON_SECONDS, SurvivalProblem
from botbench.navigation.paths import Paths

MOST_POINTS = 4000
MOST_MEDKITS = 24
TICK = 0.01
"""Paths are timed in steps of this many seconds."""
TICKS_SPAN = 2**20
"""An edge costs its loss times this, plus its ticks, so that one search adds up both."""
BOARDING_SECONDS = 0.5


def survival_problem(known: KnownMap, horizon: float = HORIZON_SECONDS) -> SurvivalProblem:
    """A life from the first start, with full health and every medkit that it can reach."""
    if not known.drain:
        raise InputError("a survival problem needs a drain; set DamagePerSec above 0")
    start = known.starts[0].node
    task = SurvivalTask(known, start, nearby_only=False)
    return task.problem(start, rules.FULL_HEALTH, np.zeros(len(known.items)), horizon)


class SurvivalTask:
    """A life that begins at nav point `start`. Paths are those that lose the least health.

    `known` is the map that they run on, and `medkits` are indices into its items.
    Given a `clearance`, the paths cut corners.
    """

    def __init__(
        self, known: KnownMap, start: int, clearance: float | None = None, nearby_only: bool = True
    ) -> None:
        known = _around(known, start, MOST_POINTS if nearby_only else len(known.points))
        self.known = known = known if clearance is None else with_shortcuts(known, clearance)
        ticks = np.ceil(_seconds(known) / TICK)
        self.costs = (ticks + np.rint(_wading(known) / known.drain / TICK)) * TICKS_SPAN + ticks
        self._paths = Paths(known, self.costs)
        self.medkits = self._best_medkits(start)[: MOST_MEDKITS if nearby_only else None]
        items = [known.items[index] for index in self.medkits]
        self._nodes = [item.node for item in items]
        self._healing = np.reshape([(HEALS[i.kind], HEALS_UP_TO[i.kind]) for i in items], (-1, 2)).T
        self._between = [self._costs_from(node) for node in self._nodes]

    def problem(
        self, node: int, health: float, back_in: Floats, horizon: float = HORIZON_SECONDS
    ) -> SurvivalProblem:
        """`back_in` has the seconds until each of the map's items returns."""
        costs = np.array([*self._between, self._costs_from(node)])
        no_path = np.isinf(costs)
        loss, ticks = np.divmod(np.where(no_path, 0, costs), TICKS_SPAN)
        heals, caps = self._healing
        # A corner loses next to nothing, but the bot turns back at about every other medkit.
        turn = rules.turn_loss(180, self.known.ground_friction) / 2 / rules.RUN_SPEED
        return SurvivalProblem(
            seconds=np.where(no_path, np.inf, ticks * TICK + turn * (ticks > 0)),
            damage=(loss - ticks) * TICK * self.known.drain,
            heals=heals,
            caps=caps,
            back_in=np.maximum(back_in[self.medkits], 0),
            health=health,
            drain=self.known.drain,
            horizon=horizon,
        )

    def _costs_from(self, node: int) -> Floats:
        return self._paths.from_node(node)[self._nodes]

    def _best_medkits(self, start: int) -> list[int]:
        """First those that cost the least to reach for what they heal."""
        costs = self._paths.from_node(start)
        prices = {
            index: costs[item.node] / HEALS[item.kind]
            for index, item in enumerate(self.known.items)
            if item.kind in HEALS and costs[item.node] < np.inf
        }
        return sorted(prices, key=prices.__getitem__)


def with_shortcuts(known: KnownMap, clearance: float) -> KnownMap:
    """The same map with edges straight from door to door, and between doors and nav points.

    No wall is known, so this is a guess: nav points stand in the middles of a grid of rooms, and
    a door halves each nav edge. It is passed at either side, `clearance` from the room's corner,
    or else in the middle. Pools and lifts get no shortcuts.
    """
    in_shafts = [node for lift in known.lifts for node in lift.nodes]
    at_a_shaft = np.isin(known.edges[:, :2], in_shafts).any(axis=1)
    by_a_lift = np.isin(known.edges[:, :2], known.edges[at_a_shaft, :2]).any(axis=1)
    is_dry = (known.edges[:, 2] == Travel.WALK) & (known.hazards == 0) & (known.lengths > 0)
    dry = known.edges[is_dry & ~by_a_lift, :2]
    if not len(dry):
        return known
    ends, door = np.unique(np.sort(dry, axis=1), axis=0, return_inverse=True)
    way = known.points[ends[:, 1]] - known.points[ends[:, 0]]
    lengths = np.linalg.norm(way, axis=1, keepdims=True)
    across = np.cross(way / lengths, (0, 0, 1))
    lift_rooms = known.edges[by_a_lift, :2]
    across[np.isin(ends, lift_rooms).any(axis=1)] = 0  # The shaft fills a corner of its room.
    sides = np.unique(np.array([-1, 1]) * max(lengths.min() / 2 - clearance, 0))
    middles = known.points[ends].mean(axis=1)
    points = np.vstack([known.points, *(middles + side * across for side in sides)])

    # Each dry edge, once for every side of its door.
    origins, goals = np.tile(dry.T, len(sides))
    gates = len(known.points) + (door.ravel() + len(ends) * np.c_[: len(sides)]).ravel()
    order = np.argsort(origins, kind="stable")
    origins, goals, gates = origins[order], goals[order], gates[order]
    inward, outward = matches(goals, origins)
    cuts = (origins[inward] != goals[outward]) & ~np.isin(goals[inward], lift_rooms)
    tails = np.concatenate([origins, gates, gates[inward[cuts]]])
    heads = np.concatenate([gates, goals, gates[outward[cuts]]])
    spans = np.linalg.norm(points[tails] - points[heads], axis=1)
    return replace(
        known,
        points=points,
        wet_points=np.pad(known.wet_points, (0, len(points) - len(known.points))),
        edges=np.vstack([known.edges, np.column_stack([tails, heads, 0 * tails + Travel.WALK])]),
        lengths=np.concatenate([known.lengths, spans]),
        wet_lengths=np.pad(known.wet_lengths, (0, len(tails))),
        hazards=np.pad(known.hazards, (0, len(tails))),
    )


def _around(known: KnownMap, start: int, most_points: int) -> KnownMap:
    """Without jumps, and without the edges of a large map that lie far from the start."""
    kept = known.edges[:, 2] != Travel.JUMP
    if len(known.points) > most_points:
        distances = Paths(known).from_node(start)
        kept &= distances[known.edges[:, 0]] < np.partition(distances, most_points)[most_points]
    return replace(
        known,
        edges=known.edges[kept],
        lengths=known.lengths[kept],
        wet_lengths=known.wet_lengths[kept],
        hazards=known.hazards[kept],
    )


def _wading(known: KnownMap) -> Floats:
    damage = np.zeros(len(known.edges))
    for edge in np.flatnonzero(known.hazards):
        damage[edge] = rules.crossing_damage(known.wet_lengths[edge], known.hazards[edge])
    return damage


def _seconds(known: KnownMap) -> Floats:
    """A lift rests at the bottom, and waits at every floor that it comes to."""
    boarding, riding = np.zeros((2, len(known.points)))
    for lift in known.lifts:
        stops, per_floor = list(lift.nodes), lift.move_seconds + lift.wait_seconds
        boarding[stops] = BOARDING_SECONDS + np.arange(len(stops)) * per_floor
        riding[stops] = per_floor
        riding[stops[0]] = lift.move_seconds
    (tails, heads, travel), running = known.edges.T, known.lengths / rules.RUN_SPEED
    # Nobody waits at the bottom floor, whether the ride begins or ends there.
    ride = np.minimum(riding[tails], riding[heads])
    return np.where(travel == Travel.LIFT, ride, running + boarding[heads])
