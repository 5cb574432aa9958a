"""A route that is changed one move at a time, and what each move would make it worth.

A route that cannot be survived is allowed. Its shortfall is the health that would have to be lent
to it on the way, and its worth, the lower the better, is a weighted sum of cost and shortfall.
Every move keeps the route's beginning and end, and puts up to two pieces between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined, step
from botbench.core.ranges import Ints
from botbench.planning.solvers.labels.search import NONE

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
        *((name, "i8") for name in ("length", "queued", "ticks")),
        *((name, "f8") for name in ("per_cost", "per_shortfall")),
    ]
)
ESTIMATE_TICKS = 4
"""Going over one place of the route takes one tick."""

Piece = tuple[int, int]
"""The first and last place of a stretch of the route, which is reversed if they are."""
Move = tuple[int, Piece, Piece, int]
"""The last place that is kept before the pieces, those, and the first that is kept after."""
NOTHING = (NONE, NONE)


class EditedRoute(NamedTuple):
    links: NDArray[np.void]
    """The leg in use from each stop to each other."""
    heals: Ints
    health: int
    max_health: int
    grab: int
    places: NDArray[np.void]
    """After the last there is one for a stop that a move brings in."""
    place_of: Ints
    queue: Ints
    """The stops whose legs have changed."""
    is_queued: Ints
    scratch: Ints
    state: NDArray[np.void]


@inlined
def weighed(route: EditedRoute, cost: float, shortfall: int) -> float:
    return route.state[0]["per_cost"] * cost + route.state[0]["per_shortfall"] * shortfall


@inlined
def worth(route: EditedRoute) -> float:
    end = route.places[route.state[0]["length"] - 1]
    return weighed(route, end["cost"], end["lent"])


@inlined
def insertion(route: EditedRoute, stop: int, before: int, after: int) -> Move:
    """The move that puts a new stop between two places, in place of any there."""
    spare = route.state[0]["length"]
    route.places[spare]["stop"] = stop
    return before, (spare, spare), NOTHING, after


@inlined
def estimate(route: EditedRoute, move: Move) -> float:
    """The worth after a move, or less if cap or floor matter within it. Takes constant time."""
    before, first, second, after = move
    state, places = route.state[0], route.places
    if not 0 <= before < after < state["length"]:
        return np.inf
    state["ticks"] += ESTIMATE_TICKS
    start, end = places[before], places[after]
    stop, health = start["stop"], start["health"]
    cost = start["cost"] + places[state["length"] - 1]["cost"] - end["cost"]
    loses_grab = before < route.place_of[route.grab] < after
    for head, tail in (first, second):
        if head != NONE:
            link = route.links[stop, places[head]["stop"]]
            low, high = places[min(head, tail)], places[max(head, tail)]
            cost += link["cost"]
            health += route.heals[low["stop"]] + high["heal"] - low["heal"] - link["damage"]
            if head < tail:
                cost += high["cost"] - low["cost"]
                health -= high["damage"] - low["damage"]
            else:
                cost += high["cost_back"] - low["cost_back"]
                health -= high["damage_back"] - low["damage_back"]
            stop = places[tail]["stop"]
    link = route.links[stop, end["stop"]]
    lent = max(0, end["need"] + link["damage"] - min(health, route.max_health))
    shortfall = start["lent"] + lent + end["lent_later"]
    return np.inf if loses_grab else weighed(route, cost + link["cost"], shortfall)


@step
def make(route: EditedRoute, move: Move, limit: float) -> bool:
    """Make the move if the route is then worth less than `limit`."""
    before, first, second, after = move
    state, places, stops = route.state[0], route.places, route.scratch
    count = 0
    for head, tail in (first, second):
        if head != NONE:
            direction = 1 if head <= tail else -1
            for place in range(head, tail + direction, direction):
                stops[count] = places[place]["stop"]
                count += 1
    start, end = places[before], places[after]
    stop, health, lent = start["stop"], start["health"], start["lent"]
    cost = start["cost"] + places[state["length"] - 1]["cost"] - end["cost"]
    for place in range(count):
        link, stop = route.links[stop, stops[place]], stops[place]
        cost += link["cost"]
        lent += max(0, 1 + link["damage"] - health)
        health = min(max(1, health - link["damage"]) + route.heals[stop], route.max_health)
    link = route.links[stop, end["stop"]]
    lent += max(0, end["need"] + link["damage"] - health) + end["lent_later"]
    state["ticks"] += count
    if not weighed(route, cost + link["cost"], lent) < limit:
        return False
    for place in (before, after, *first, *second):
        if place != NONE:
            enqueue(route, places[place]["stop"])
    for place in range(after, state["length"]):
        stops[count] = places[place]["stop"]
        count += 1
    replace_end(route, before + 1, stops, count)
    return True


@inlined
def enqueue(route: EditedRoute, stop: int) -> None:
    if not route.is_queued[stop]:
        route.queue[route.state[0]["queued"]], route.is_queued[stop] = stop, True
        route.state[0]["queued"] += 1


@step
def replace_end(route: EditedRoute, kept: int, stops: Ints, count: int) -> None:
    """Let so many of these stops follow the places that are kept."""
    state, places = route.state[0], route.places
    for place in range(kept, state["length"]):
        route.place_of[places[place]["stop"]] = NONE
    for place in range(count):
        places[kept + place]["stop"], route.place_of[stops[place]] = stops[place], kept + place
    state["length"] = kept + count
    update(route, kept)


@step
def update(route: EditedRoute, changed: int) -> None:
    """Work out each place's figures after a change from this place on."""
    places, last = route.places, route.state[0]["length"] - 1
    places[0]["health"] = route.health
    for place in range(max(changed, 1), last + 1):
        old, new = places[place - 1], places[place]
        link, back = route.links[old["stop"], new["stop"]], route.links[new["stop"], old["stop"]]
        heal = route.heals[new["stop"]]
        new["cost"], new["cost_back"] = old["cost"] + link["cost"], old["cost_back"] + back["cost"]
        new["damage"], new["heal"] = old["damage"] + link["damage"], old["heal"] + heal
        new["damage_back"] = old["damage_back"] + back["damage"]
        new["lent"] = old["lent"] + max(0, 1 + link["damage"] - old["health"])
        new["health"] = min(max(1, old["health"] - link["damage"]) + heal, route.max_health)
    places[last]["need"], places[last]["lent_later"] = 1, 0
    for place in range(last - 1, 0, -1):
        here, later = places[place], places[place + 1]
        need = later["need"] + later["damage"] - here["damage"]
        here["lent_later"] = later["lent_later"] + max(0, need - route.max_health)
        here["need"] = max(1, min(need, route.max_health) - route.heals[here["stop"]])
    route.state[0]["ticks"] += 2 * last - changed
