"""A tour as CP-SAT's circuit constraint."""

import numpy as np

from botbench.core.tour import TourProblem
from botbench.planning.backends.cp_sat.circuit import EXACT_LIMIT, Circuit
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.solvers.tours import Costs, Found, solve_tour
from botbench.planning.solvers.tours.base import Offer

# The subtour cuts of the full relaxation do the work; the rest only costs time on a circuit.
_SETTINGS = {
    "linearization_level": 2,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}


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
        outcome = circuit.solve(deadline, seed, lambda arcs: offer(Found(tails[arcs])), **_SETTINGS)
        tour = None if outcome.arcs is None else tails[outcome.arcs]
        bound = costs.missing if outcome.status == "unsolvable" else outcome.bound
        return Found(tour, bound, outcome.stats)

    # CP-SAT refuses a model if the sum of all its costs could overflow.
    size = max(1, len(problem.distances))
    largest = min(EXACT_LIMIT // size, 2**61 // size**2)
    return solve_tour(problem, deadline, search, largest=largest)
