"""The cheapest circuit over optional arcs, searched for by CP-SAT. A tour is just that."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model

from botbench.core.tour import TourProblem
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.tours import Costs, Found, Offer, solve_tour

EXACT_LIMIT = 2**53
"""CP-SAT compares, and reports, objectives as doubles."""
# The subtour cuts of the full relaxation do the work; the rest only costs time on a circuit.
_TOUR_SETTINGS = {
    "linearization_level": 2,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}


@dataclass(frozen=True)
class CircuitAnswer:
    status: str
    arcs: list[int] | None = None
    """The arcs of the best circuit, in order from node 0."""
    bound: int | None = None
    stats: dict[str, Any] = field(default_factory=dict)


class Circuit:
    """Arc number i is the model's variable number i. Callers may add to the model."""

    def __init__(self, tails: Sequence[int], heads: Sequence[int], costs: Sequence[int]) -> None:
        self.began = time.perf_counter()
        self.model = cp_model.CpModel()
        self._tails, self._heads = tails, heads
        # Filling the message in bulk is several times quicker than making an object for each arc.
        message, arcs = self.model.proto, range(len(tails))
        message.merge_text_format("variables{domain:[0,1]}" * len(arcs))
        circuit = message.constraints.add().circuit
        circuit.tails.extend(tails)
        circuit.heads.extend(heads)
        circuit.literals.extend(arcs)
        message.objective.vars.extend(arcs)
        message.objective.coeffs.extend(costs)

    def used(self, arc: int) -> Any:
        return self.model.get_bool_var_from_proto_index(arc)

    def hint(self, used: NDArray[np.bool_]) -> None:
        self.model.proto.solution_hint.vars.extend(range(len(used)))
        self.model.proto.solution_hint.values.extend(used.astype(int).tolist())

    def solve(
        self, deadline: Deadline, seed: int, offer: Callable[[list[int]], None], **settings: Any
    ) -> CircuitAnswer:
        solver = cp_model.CpSolver()
        limit = {"max_time_in_seconds": deadline.remaining()}
        for name, value in (settings | limit).items():
            setattr(solver.parameters, name, value)
        solver.parameters.num_workers = 1
        solver.parameters.random_seed = seed % 2**31
        solver.parameters.catch_sigint_signal = False
        stats: dict[str, Any] = {"encode_seconds": time.perf_counter() - self.began}
        status = solver.solve(self.model, _OnSolution(lambda values: offer(self._order(values))))
        stats |= {"search_seconds": solver.wall_time, "expansions": solver.num_branches}
        if status == cp_model.MODEL_INVALID:
            return CircuitAnswer("unsupported", stats=stats)
        if status == cp_model.INFEASIBLE:
            return CircuitAnswer("unsolvable", stats=stats)
        lowest = solver.best_objective_bound
        bound = math.floor(lowest) if 0 <= lowest < EXACT_LIMIT else None
        if status == cp_model.UNKNOWN:
            return CircuitAnswer("timeout", bound=bound, stats=stats)
        arcs = self._order(solver.response_proto.solution)
        if status == cp_model.OPTIMAL and solver.objective_value < EXACT_LIMIT:
            return CircuitAnswer("optimal", arcs, round(solver.objective_value), stats)
        return CircuitAnswer("feasible", arcs, bound, stats)

    def _order(self, values: Sequence[int]) -> list[int]:
        leaving = {
            tail: arc
            for arc, (tail, used) in enumerate(zip(self._tails, values, strict=False))
            if used
        }
        arcs = [leaving[0]]
        while node := self._heads[arcs[-1]]:
            arcs.append(leaving[node])
        return arcs


class _OnSolution(cp_model.CpSolverSolutionCallback):
    def __init__(self, receive: Callable[[Sequence[int]], None]) -> None:
        super().__init__()
        self._receive = receive

    def on_solution_callback(self) -> None:
        self._receive(self.response_proto.solution)


def solve_circuit(problem: TourProblem, deadline: Deadline, seed: int) -> Answer:
    def search(costs: Costs, offer: Offer) -> Found:
        allowed = costs.matrix <= costs.longest
        np.fill_diagonal(allowed, False)
        tails, heads = np.nonzero(allowed)
        circuit = Circuit(tails.tolist(), heads.tolist(), costs.matrix[allowed].tolist())
        if costs.missing is None or costs.length(costs.start) < costs.missing:
            following = np.empty(len(allowed), np.int64)
            following[costs.start] = np.roll(costs.start, -1)
            circuit.hint(following[tails] == heads)
        outcome = circuit.solve(
            deadline, seed, lambda arcs: offer(Found(tails[arcs])), **_TOUR_SETTINGS
        )
        tour = None if outcome.arcs is None else tails[outcome.arcs]
        bound = costs.missing if outcome.status == "unsolvable" else outcome.bound
        return Found(tour, bound, outcome.stats)

    # CP-SAT refuses a model if the sum of all its costs could overflow.
    size = max(1, len(problem.distances))
    largest = min(EXACT_LIMIT // size, 2**61 // size**2)
    return solve_tour(problem, deadline, search, largest=largest)
