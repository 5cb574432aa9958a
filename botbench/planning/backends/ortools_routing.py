"""OR-Tools' routing solver: guided local search, without proofs."""

import time
from importlib import import_module
from typing import Any, ClassVar

from botbench.core.limits import MAX_BUDGET_SECONDS
from botbench.core.tour import TourProblem
from botbench.planning.backends.peer import Peer
from botbench.planning.protocol import Answer, Deadline, Scope
from botbench.planning.solvers.tours import Costs, Found, Offer, row_blocks, solve_tour

_LARGEST_COST = 2**40
"""Leaves room in its 64-bit sums for the penalties that the search multiplies costs by."""
_SOLUTIONS_PER_ARC = 4
"""Guided local search never ends by itself, so this ends it on small problems."""


class OrtoolsRouting(Peer):
    kinds: ClassVar = {"tour"}
    package = "ortools"
    proves_optimality = False
    scope = Scope.TUNED

    def warm_up(self, kind: str) -> None:
        import_module("ortools.constraint_solver.pywrapcp")

    def solve(self, problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
        def search(costs: Costs, offer: Offer) -> Found:
            return _search(costs, offer, deadline)

        # Its own first solution would be the same nearest-neighbour tour, found more slowly.
        return solve_tour(problem, deadline, search, largest=_LARGEST_COST, anytime=True)


def _search(costs: Costs, offer: Offer, deadline: Deadline) -> Found:
    from ortools.constraint_solver import pywrapcp

    began, size = time.perf_counter(), len(costs.matrix)
    cities = pywrapcp.RoutingIndexManager(size, 1, 0)
    routing = pywrapcp.RoutingModel(cities)
    rows = [row for block in row_blocks(size, deadline) for row in costs.matrix[block].tolist()]
    routing.SetArcCostEvaluatorOfAllVehicles(routing.RegisterTransitMatrix(rows))
    best, shortest = costs.start, costs.length(costs.start)

    def note_solution() -> None:
        nonlocal best, shortest
        if routing.CostVar().Min() < shortest:
            best, shortest = [0], routing.CostVar().Min()
            while not routing.IsEnd(city := routing.NextVar(best[-1]).Value()):
                best.append(city)
            offer(Found(best))
        if deadline.remaining() == 0:
            routing.CancelSearch()

    routing.AddAtSolutionCallback(note_solution)
    routing.CloseModelWithParameters(_parameters(size, deadline))
    start = routing.ReadAssignmentFromRoutes([costs.start[1:]], True)
    encoded = time.perf_counter()
    if start is not None:
        routing.SolveFromAssignmentWithParameters(start, _parameters(size, deadline))
    stats = {"encode_seconds": encoded - began, "search_seconds": time.perf_counter() - encoded}
    return Found(best, stats=stats)


def _parameters(size: int, deadline: Deadline) -> Any:
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    parameters = pywrapcp.DefaultRoutingSearchParameters()
    guided = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    parameters.local_search_metaheuristic = guided
    parameters.solution_limit = _SOLUTIONS_PER_ARC * size**2
    seconds = min(deadline.remaining(), MAX_BUDGET_SECONDS)
    parameters.time_limit.FromMilliseconds(max(1, int(1000 * seconds)))
    return parameters
