"""The cheapest circuit over optional arcs, searched for by CP-SAT."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model

from botbench.planning.protocol import Deadline

EXACT_LIMIT = 2**53
"""CP-SAT compares, and reports, objectives as doubles."""


@dataclass(frozen=True)
class Outcome:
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
    ) -> Outcome:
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
            return Outcome("unsupported", stats=stats)
        if status == cp_model.INFEASIBLE:
            return Outcome("unsolvable", stats=stats)
        lowest = solver.best_objective_bound
        bound = math.floor(lowest) if 0 <= lowest < EXACT_LIMIT else None
        if status == cp_model.UNKNOWN:
            return Outcome("timeout", bound=bound, stats=stats)
        arcs = self._order(solver.response_proto.solution)
        if status == cp_model.OPTIMAL and solver.objective_value < EXACT_LIMIT:
            return Outcome("optimal", arcs, round(solver.objective_value), stats)
        return Outcome("feasible", arcs, bound, stats)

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
