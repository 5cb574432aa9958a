"""A detour plan as a circuit through optional stops.

The stops are start, flag, home, and each medkit once on each leg. Between two stops a plan
only walks, and a walk that is neither dearer nor more harmful serves as well. So with one arc
for each unbeaten walk, the model holds a cheapest plan whenever there is one, with no horizon,
and its proofs are proofs about the problem. An arc from home to the start closes the circuit.
"""

import heapq
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from botbench.core.detour import DetourProblem, Step
from botbench.pddl.parts import BACK, OUT, Edge, legs, piles, useful_edges
from botbench.planning.backends.cp_sat.circuit import Circuit
from botbench.planning.protocol import Answer, Deadline

_START, _HOME, _FLAG = range(3)
_SETTINGS = {"linearization_level": 2, "cp_model_probing_level": 0, "symmetry_level": 0}


class _CircuitStop(NamedTuple):
    node: int
    arrives_on: str | None
    leaves_on: str | None
    step: Step | None = None
    heal: int = 0
    follows_twin: bool = False
    """Whether the stop before it in the list is an equal medkit, to be taken first."""


class _UnbeatenWalk(NamedTuple):
    cost: int
    damage: int
    end: int
    edges: tuple[int, ...]


class _Arc(NamedTuple):
    tail: int
    head: int
    walk: _UnbeatenWalk


def solve_detours(problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
    began = time.perf_counter()
    stops, arcs = list(_stops(problem)), []
    for arc in _arcs(problem, stops):
        if deadline.remaining() == 0:
            return Answer("timeout", stats={"encode_seconds": time.perf_counter() - began})
        arcs.append(arc)
    if not _can_enter_and_leave(stops, arcs):
        return Answer("unsolvable")
    circuit = _model(problem, stops, arcs)
    circuit.began = began

    def plan(order: list[int]) -> list[Step]:
        steps: list[Step] = []
        for _, head, walk in (arcs[arc] for arc in order):
            steps += [["move", edge] for edge in walk.edges]
            steps += [step] if (step := stops[head].step) else []
        return steps

    outcome = circuit.solve(deadline, seed, lambda order: deadline.offer(plan(order)), **_SETTINGS)
    best = None if outcome.arcs is None else plan(outcome.arcs)
    message = "the costs overflow CP-SAT's integers" if outcome.status == "unsupported" else ""
    return Answer(outcome.status, best, outcome.bound, message, outcome.stats)


def _stops(problem: DetourProblem) -> Iterator[_CircuitStop]:
    first_leg = legs(problem)[0]
    yield _CircuitStop(problem.start, None, first_leg)
    yield _CircuitStop(problem.home, BACK, None)
    if first_leg == OUT:
        yield _CircuitStop(problem.flag, OUT, BACK, ["grab"])
    for leg in legs(problem):
        for pile in piles(problem):
            for depth, medkit in enumerate(pile.medkits[pile.taken if leg == first_leg else 0 :]):
                yield _CircuitStop(pile.node, leg, leg, ["take", medkit], pile.heal, depth > 0)


def _arcs(problem: DetourProblem, stops: list[_CircuitStop]) -> Iterator[_Arc]:
    yield _Arc(_HOME, _START, _UnbeatenWalk(0, 0, problem.start, ()))
    entered = defaultdict(list)
    for number, stop in enumerate(stops):
        entered[stop.node, stop.arrives_on].append(number)
    edges_from = defaultdict(list)
    for edge in useful_edges(problem):
        edges_from[edge.origin].append(edge)
    for tail, stop in enumerate(stops):
        for walk in _walks(edges_from, stop.node, problem.max_health) if stop.leaves_on else ():
            for head in entered[walk.end, stop.leaves_on]:
                up_the_pile = head == tail - 1 and stop.follows_twin
                if head != tail and not up_the_pile:
                    yield _Arc(tail, head, walk)


def _can_enter_and_leave(stops: list[_CircuitStop], arcs: list[_Arc]) -> bool:
    """CP-SAT leaves a node without arcs out of the circuit, even one that must be visited."""
    required = {number for number, stop in enumerate(stops) if not stop.heal}
    return required <= {arc.tail for arc in arcs} & {arc.head for arc in arcs}


def _model(problem: DetourProblem, stops: list[_CircuitStop], arcs: list[_Arc]) -> Circuit:
    # An arc from a stop to itself skips it. Only a medkit may be skipped.
    medkits = [number for number, stop in enumerate(stops) if stop.heal]
    circuit = Circuit(
        tails=[arc.tail for arc in arcs] + medkits,
        heads=[arc.head for arc in arcs] + medkits,
        costs=[arc.walk.cost for arc in arcs] + [0] * len(medkits),
    )
    skipped = {stop: circuit.used(arc) for arc, stop in enumerate(medkits, len(arcs))}
    for stop in medkits:
        if stops[stop].follows_twin:
            circuit.model.add_implication(skipped[stop - 1], skipped[stop])
    _add_health(problem, stops, arcs, circuit)
    return circuit


def _add_health(
    problem: DetourProblem, stops: list[_CircuitStop], arcs: list[_Arc], circuit: Circuit
) -> None:
    """More health never hurts, so it is enough to cap the health with which a stop is left."""
    model = circuit.model
    health = [model.new_int_var(1, problem.max_health, "") for _ in stops]
    model.add(health[_START] == problem.health)
    damage, gain = defaultdict(list), defaultdict(list)
    for number, (tail, head, walk) in enumerate(arcs):
        if tail != _HOME:
            used, change = circuit.used(number), stops[head].heal - walk.damage
            model.add(health[head] <= health[tail] + change).only_enforce_if(used)
            damage[tail].append(walk.damage * used)
            gain[stops[tail].leaves_on].append(change * used)
    for stop, terms in damage.items():
        model.add(health[stop] > sum(terms))
    # Implied by the above, but in a form that the linear relaxation can use.
    ends = [_START, _HOME] if problem.has_flag else [_START, _FLAG, _HOME]
    for first, last in pairwise(ends):
        model.add(health[last] <= health[first] + sum(gain[stops[first].leaves_on]))


def _walks(
    edges_from: dict[int, list[Edge]], origin: int, max_health: int
) -> Iterator[_UnbeatenWalk]:
    """Every survivable walk that no other to the same end beats on both cost and damage."""
    least_damage: dict[int, int] = defaultdict(lambda: max_health)
    queue = [_UnbeatenWalk(0, 0, origin, ())]
    while queue:
        walk = heapq.heappop(queue)
        if walk.damage >= least_damage[walk.end]:
            continue
        least_damage[walk.end] = walk.damage
        yield walk
        for number, _, target, cost, damage in edges_from[walk.end]:
            if (total := walk.damage + damage) < least_damage[target]:
                heapq.heappush(
                    queue, _UnbeatenWalk(walk.cost + cost, total, target, (*walk.edges, number))
                )
