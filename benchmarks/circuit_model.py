"""The best peer for moats: a CP-SAT circuit with optional stops and one row for the health balance.

It is written for that shape alone. It joins stops by their cheapest paths and knows nothing of the
cap or the floor on the way, so a route that turns out deadly is no answer.
"""

from itertools import permutations
from typing import ClassVar

from ortools.sat.python import cp_model
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from botbench.generators.gathering import follow
from botbench.planning.protocol import Answer

DAMAGES = 2**16
"""A path's weight is its cost times this, and its damage."""


class CircuitModel:
    kinds: ClassVar = {"detour"}
    proves_optimality = True

    def solve(self, problem, deadline, seed):
        if problem.has_flag or problem.start != problem.home:
            return Answer("unsupported")
        start, flag, heals = problem.start, problem.flag, dict(problem.medkits.tolist())
        tails, heads, costs, damages = problem.edges.T
        ends, shape = (tails.astype("i4"), heads.astype("i4")), (problem.node_count,) * 2
        graph = csr_array((costs * DAMAGES + damages, ends), shape=shape)
        weights, parents = dijkstra(graph, return_predecessors=True)

        model, stops = cp_model.CpModel(), [start, flag, *heals.keys() - {start, flag}]
        pairs = [(i, j) for i, j in permutations(stops, 2) if (i == flag) == (j == start)]
        used = {pair: model.new_bool_var("") for pair in pairs if parents[pair] >= 0}
        left = {(stop, stop): model.new_bool_var("") for stop in stops[2:]}
        number = {stop: place for place, stop in enumerate(stops)}
        model.add_circuit([(number[i], number[j], x) for (i, j), x in (used | left).items()])
        total, arcs = cp_model.LinearExpr.weighted_sum, list(used.values())
        losses = [int(weights[i, j]) % DAMAGES - heals.get(j, 0) for i, j in used]
        model.add(total(arcs, losses) < problem.health)
        model.minimize(total(arcs, [int(weights[pair]) // DAMAGES for pair in used]))
        solver = cp_model.CpSolver()
        solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
        solver.parameters.cp_model_presolve = False
        solver.parameters.max_time_in_seconds = max(0, deadline.remaining() - 0.1)
        if (status := solver.solve(model)) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return Answer("timeout")

        before, walk = {j: i for (i, j), x in used.items() if solver.value(x)}, [start]
        while before:
            stop = before.pop(walk[-1])
            while walk[-1] != stop:
                walk.append(int(parents[stop, walk[-1]]))
        plan, healths = follow(problem, walk[::-1])
        if not healths[-1]:
            return Answer("gave_up")
        return Answer("optimal" if status == cp_model.OPTIMAL else "feasible", plan)
