"""Simulated annealing over the order and choice of stops, and the legs between them.

A route that cannot be survived is allowed, at a price. Its shortfall is the health that would have
to be lent to it on the way, and the weight of that against cost rises while there is one and falls
while there is none. So the search keeps to the edge of survival, where the cheapest routes lie.
Only arithmetic that every machine rounds alike is used.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, kernel, step
from botbench.core.ranges import Floats, Ints
from botbench.planning.protocol import Deadline
from botbench.planning.solvers.labels.incumbent import IncumbentWalk
from botbench.planning.solvers.labels.network import Work
from botbench.planning.solvers.labels.search import NONE
from botbench.planning.solvers.labels.stops import StopGraph

NEIGHBOURS = 8
HOT, WARM, COLD = 0.6, 0.2, 0.04
"""Temperatures, where a typical leg costs 1."""
FIRST_MOVES_PER_STOP, MOVES_PER_SLICE, MOVES_PER_WEIGHING = 500, 10_000, 100
LEAST_WEIGHT, MOST_WEIGHT, WEIGHT_STEP = 0.05, 0.95, 0.005
WORK_PER_MOVE, WORK_PER_PLACE, WORK_PER_PAIR = 0.05, 0.008, 0.05

LINK = np.dtype([("cost", "f8"), ("damage", "i4"), ("leg", "i4")])
PLACE = np.dtype(
    [
        *((name, "f8") for name in ("cost", "cost_back")),  # so far, and if walked backwards
        *((name, "i4") for name in ("stop", "damage", "damage_back", "heal")),  # likewise
        ("health", "i4"),  # on leaving
        ("lent", "i4"),  # up to here
        ("need", "i4"),  # on arriving, so that no more than `lent_later` is lent
        ("lent_later", "i4"),
    ]
)
STATE = np.dtype(
    [
        *((name, "i8") for name in ("length", "best_length", "random", "places_written")),
        *((name, "f8") for name in ("weight", "best_cost")),
    ]
)

Piece = tuple[int, int]
"""The first and last place of a stretch of the route, which is reversed if they are."""
NOTHING = (NONE, NONE)


class _Annealing(NamedTuple):
    links: NDArray[np.void]
    """The leg in use from each stop to each other."""
    legs: NDArray[np.void]
    pairs: Ints
    """A number for each leg's tail and head."""
    neighbours: Ints
    """Each stop's nearest successors, then its nearest predecessors."""
    heals: Ints
    health: int
    max_health: int
    per_point: float
    """The worth of a point of health, in typical legs."""
    grab: int
    route: NDArray[np.void]
    """After its end there is room for the stops that a move brings in."""
    places: Ints
    scratch: Ints
    best: Ints
    state: NDArray[np.void]


class Annealer:
    def __init__(self, stops: StopGraph, incumbent: IncumbentWalk, deadline: Deadline) -> None:
        self._stops, self._incumbent, self._deadline = stops, incumbent, deadline
        size, problem = len(stops), stops.network.problem
        legs = np.empty(len(stops.costs), LINK)
        legs["cost"], legs["damage"] = stops.costs / stops.typical_cost, stops.damages
        legs["leg"] = np.arange(len(legs))
        per_point = 2 * (size - 1) / max(1, int(stops.heals.sum()))
        worths = legs["cost"] + per_point * legs["damage"]
        # A missing leg is dear and deadly.
        links = np.full(
            (size, size), np.array((2 * worths.max(initial=1), 2 * problem.max_health, NONE), LINK)
        )
        order = np.argsort(-worths, kind="stable")
        links[stops.tails[order], stops.heads[order]] = legs[order]
        distances = links["cost"] + per_point * links["damage"]
        state = np.zeros(1, STATE)
        state["random"], state["weight"], state["best_cost"] = 1, 0.5, np.inf
        self._annealing = _Annealing(
            *(links, legs, stops.tails * size + stops.heads),
            np.hstack([_nearest(distances), _nearest(distances.T)]),
            *(stops.heals, int(problem.health), int(problem.max_health), per_point),
            int(stops.terminals[1]),
            np.zeros(size + 2, PLACE),
            *np.zeros((3, size), np.int64),
            state,
        )
        deadline.spend(WORK_PER_PAIR * (size**2 + 3 * len(legs)))

    def first_run(self) -> Work:
        return self.run(self._stops.terminals, HOT, FIRST_MOVES_PER_STOP * len(self._stops))

    def restarts(self) -> Work:
        """Ever longer runs, in turn from scratch and from the incumbent."""
        moves = FIRST_MOVES_PER_STOP * len(self._stops)
        while True:
            yield from self.run(self._stops.terminals, HOT, moves)
            if walk := self._incumbent.walk:
                yield from self.run(self._stops.stops_of(walk), WARM, moves)
            moves += moves // 2

    def run(self, route: Ints, temperature: float, moves: int) -> Work:
        annealing, state = self._annealing, self._annealing.state[0]
        route, cooling = route.copy(), (temperature - COLD) / moves
        for done in range(0, moves, MOVES_PER_SLICE):
            count, cheapest = min(MOVES_PER_SLICE, moves - done), state["best_cost"]
            _anneal(annealing, route, count, temperature - done * cooling, cooling)
            route = annealing.route["stop"][: state["length"]].astype(np.int64)
            work = WORK_PER_MOVE * count + WORK_PER_PLACE * state["places_written"]
            if state["best_cost"] < cheapest:
                legs = annealing.best[: state["best_length"]]
                self._stops.submit(legs, self._incumbent, self._deadline)
            yield float(work)


def _nearest(distances: Floats) -> Ints:
    return np.argsort(distances, axis=1, kind="stable")[:, np.arange(NEIGHBOURS) % len(distances)]


@kernel
def _anneal(a: _Annealing, stops: Ints, moves: int, temperature: float, cooling: float) -> None:
    state = a.state[0]
    state["length"], state["places_written"] = len(stops), 0
    for stop in range(len(a.places)):
        a.places[stop] = NONE
    for place in range(len(stops)):
        a.route[place]["stop"] = stops[place]
    _update(a, 0)
    for move in range(moves):
        if move % MOVES_PER_WEIGHING == 0:
            change = WEIGHT_STEP if a.route[state["length"] - 1]["lent"] else -WEIGHT_STEP
            state["weight"] = min(max(state["weight"] + change, LEAST_WEIGHT), MOST_WEIGHT)
        # A cube stands in for the usual logarithm.
        luck = _random(state, 1024) / 1024
        limit = _worth_now(a) + (temperature - move * cooling) * 3 * luck * luck * luck
        if move % 16 == 0:
            _change_leg(a, limit)
            continue
        before, first, second, after = _propose(a)
        is_sound = 0 <= before < after < state["length"]
        if is_sound and _promises(a, before, first, second, after, limit):
            _try_out(a, before, first, second, after, limit)


@inlined
def _random(state: np.void, count: int) -> int:
    """Below `count`, from Knuth's linear congruential generator."""
    state["random"] = state["random"] * 6364136223846793005 + 1442695040888963407
    return (state["random"] >> 33 & 0x7FFFFFFF) * count >> 31


@inlined
def _worth(a: _Annealing, cost: float, shortfall: int) -> float:
    weight = a.state[0]["weight"]
    return (1 - weight) * cost + weight * a.per_point * shortfall


@inlined
def _worth_now(a: _Annealing) -> float:
    end = a.route[a.state[0]["length"] - 1]
    return _worth(a, end["cost"], end["lent"])


@inlined
def _propose(a: _Annealing) -> tuple[int, Piece, Piece, int]:
    """A move that joins a stop to a neighbour: two pieces to put between two places."""
    state = a.state[0]
    length = state["length"]
    here, rank = _random(state, length), _random(state, 2 * NEIGHBOURS)
    stop = a.neighbours[a.route[here]["stop"], rank]
    there, kind = a.places[stop], _random(state, 8)
    span = _random(state, 3 if _random(state, 4) else length // 2)
    if there == NONE:  # Put it in, perhaps with a neighbour of its own and in place of others.
        a.route[length]["stop"] = stop
        a.route[length + 1]["stop"] = friend = a.neighbours[stop, _random(state, NEIGHBOURS // 2)]
        new, is_alone = (length, length), kind & 1 or friend == stop or a.places[friend] != NONE
        other = NOTHING if is_alone else (length + 1, length + 1)
        if rank < NEIGHBOURS:
            return _replacing(a, here, new, other, here + 1 + span)
        return _replacing(a, here - 1 - span, other, new, here)
    low, high = min(here, there), max(here, there)
    if kind == 0:
        return _replacing(a, low, NOTHING, NOTHING, high)
    if high - low < 2:
        return _replacing(a, low, NOTHING, NOTHING, high + 1 + span)
    if kind == 1:
        return low, (high, low + 1), NOTHING, high + 1
    if kind == 2:
        return low - 1, (high - 1, low), NOTHING, high
    if kind == 3:
        return low, (high, high + span), (low + 1, high - 1), high + span + 1
    if kind == 4:
        return low - span - 1, (low + 1, high - 1), (low - span, low), high
    span = min(span, high - low - 2)
    if kind == 5:
        return low, (high, high - span), (low + 1, high - span - 1), high + 1
    if kind == 6:
        return low - 1, (low + span + 1, high - 1), (low + span, low), high
    return low - 1, (low + span + 1, high), (low, low + span), high + 1


@inlined
def _replacing(
    a: _Annealing, before: int, first: Piece, second: Piece, after: int
) -> tuple[int, Piece, Piece, int]:
    """The move, or an unsound one if it would lose the grab."""
    return NONE if before < a.places[a.grab] < after else before, first, second, after


@inlined
def _promises(
    a: _Annealing, before: int, first: Piece, second: Piece, after: int, limit: float
) -> bool:
    """Whether the move passes if neither cap nor floor matters within it. Takes constant time."""
    start, end = a.route[before], a.route[after]
    stop, health = start["stop"], start["health"]
    cost = start["cost"] + a.route[a.state[0]["length"] - 1]["cost"] - end["cost"]
    for head, tail in (first, second):
        if head != NONE:
            link = a.links[stop, a.route[head]["stop"]]
            low, high = a.route[min(head, tail)], a.route[max(head, tail)]
            cost += link["cost"]
            health += a.heals[low["stop"]] + high["heal"] - low["heal"] - link["damage"]
            if head < tail:
                cost += high["cost"] - low["cost"]
                health -= high["damage"] - low["damage"]
            else:
                cost += high["cost_back"] - low["cost_back"]
                health -= high["damage_back"] - low["damage_back"]
            stop = a.route[tail]["stop"]
    link = a.links[stop, end["stop"]]
    lent = max(0, end["need"] + link["damage"] - min(health, a.max_health))
    return _worth(a, cost + link["cost"], start["lent"] + lent + end["lent_later"]) < limit


@step
def _try_out(
    a: _Annealing, before: int, first: Piece, second: Piece, after: int, limit: float
) -> None:
    """Walk the new stretch, and make the move if it passes."""
    state, route, stops = a.state[0], a.route, a.scratch
    count = 0
    for head, tail in (first, second):
        if head != NONE:
            direction = 1 if head <= tail else -1
            for place in range(head, tail + direction, direction):
                stops[count] = route[place]["stop"]
                count += 1
    start, end = route[before], route[after]
    stop, health, lent = start["stop"], start["health"], start["lent"]
    cost = start["cost"] + route[state["length"] - 1]["cost"] - end["cost"]
    for place in range(count):
        link, stop = a.links[stop, stops[place]], stops[place]
        cost += link["cost"]
        lent += max(0, 1 + link["damage"] - health)
        health = min(max(1, health - link["damage"]) + a.heals[stop], a.max_health)
    link = a.links[stop, end["stop"]]
    lent += max(0, end["need"] + link["damage"] - health) + end["lent_later"]
    state["places_written"] += count
    if _worth(a, cost + link["cost"], lent) < limit:
        for place in range(after, state["length"]):
            stops[count] = route[place]["stop"]
            count += 1
        for place in range(before + 1, after):
            a.places[route[place]["stop"]] = NONE
        for place in range(count):
            route[before + 1 + place]["stop"] = stops[place]
        state["length"] = before + 1 + count
        _update(a, before + 1)


@step
def _change_leg(a: _Annealing, limit: float) -> None:
    """Try the next cheaper or the next safer leg between two stops of the route."""
    state = a.state[0]
    place = _random(state, state["length"] - 1)
    start, end = a.route[place], a.route[place + 1]
    link = a.links[start["stop"], end["stop"]]
    leg = link["leg"] + 2 * _random(state, 2) - 1
    if link["leg"] != NONE and 0 <= leg < len(a.legs) and a.pairs[leg] == a.pairs[link["leg"]]:
        cost = a.route[state["length"] - 1]["cost"] + a.legs[leg]["cost"] - link["cost"]
        lent = max(0, end["need"] + a.legs[leg]["damage"] - start["health"])
        if _worth(a, cost, start["lent"] + lent + end["lent_later"]) < limit:
            a.links[start["stop"], end["stop"]] = a.legs[leg]
            _update(a, place + 1)


@step
def _update(a: _Annealing, changed: int) -> None:
    """Work out each place's figures after a change, and keep the route if it is the best yet."""
    state, route = a.state[0], a.route
    last = state["length"] - 1
    route[0]["health"], a.places[0] = a.health, 0
    for place in range(max(changed, 1), last + 1):
        old, new = route[place - 1], route[place]
        link, back = a.links[old["stop"], new["stop"]], a.links[new["stop"], old["stop"]]
        a.places[new["stop"]], heal = place, a.heals[new["stop"]]
        new["cost"], new["cost_back"] = old["cost"] + link["cost"], old["cost_back"] + back["cost"]
        new["damage"], new["heal"] = old["damage"] + link["damage"], old["heal"] + heal
        new["damage_back"] = old["damage_back"] + back["damage"]
        new["lent"] = old["lent"] + max(0, 1 + link["damage"] - old["health"])
        new["health"] = min(max(1, old["health"] - link["damage"]) + heal, a.max_health)
    route[last]["need"], route[last]["lent_later"] = 1, 0
    for place in range(last - 1, 0, -1):
        here, later = route[place], route[place + 1]
        need = later["need"] + later["damage"] - here["damage"]
        here["lent_later"] = later["lent_later"] + max(0, need - a.max_health)
        here["need"] = max(1, min(need, a.max_health) - a.heals[here["stop"]])
    state["places_written"] += 2 * last - changed
    if route[last]["lent"] == 0 and route[last]["cost"] < state["best_cost"]:
        state["best_cost"], state["best_length"] = route[last]["cost"], last
        for place in range(last):
            a.best[place] = a.links[route[place]["stop"], route[place + 1]["stop"]]["leg"]
