"""didppy's state-space searches, on a dynamic programme over place, health and medkits left."""

import time
from collections import defaultdict
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from botbench.core.detour import DetourProblem, Step
from botbench.core.errors import InputError, did_you_mean
from botbench.core.limits import MAX_BUDGET_SECONDS
from botbench.pddl.parts import Edge, useful_edges
from botbench.planning.backends.peer import Peer
from botbench.planning.protocol import Answer, Deadline, Scope

_SEARCHES: dict[str, tuple[str, dict[str, Any]]] = {
    "caasdy": ("CAASDy", {"initial_registry_capacity": 2**14}),
    "cabs": ("CABS", {"keep_all_layers": True}),  # Our states recur, so no layer may be forgotten.
}
_EXACT_LIMIT = 2**53
"""Its whole numbers have 32 bits, so costs are doubles."""


class Didppy(Peer):
    """`caasdy` is A*, and `cabs` an anytime beam search. Both end with a proof."""

    kinds: ClassVar = {"detour"}
    package = "didppy"
    proves_optimality = True
    scope = Scope.TUNED

    def __init__(self, search: str = "caasdy") -> None:
        if search not in _SEARCHES:
            raise InputError(f"didppy has no {search!r}; {did_you_mean(str(search), _SEARCHES)}")
        self.search = search

    def warm_up(self, kind: str) -> None:
        import_module("didppy")
        import_module("scipy.sparse.csgraph")

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        import didppy

        began = time.perf_counter()
        programme = _DynamicProgramme(problem)
        encoded = time.perf_counter()
        name, settings = _SEARCHES[self.search]
        seconds = min(deadline.remaining(), MAX_BUDGET_SECONDS)
        search = getattr(didppy, name)(programme.model, time_limit=seconds, quiet=True, **settings)
        plan, ended = None, False
        while not ended:
            found, ended = search.search_next()
            if found.cost is not None:
                plan = programme.plan(found.transitions)
                deadline.offer(plan)
        stats = {
            "encode_seconds": encoded - began,
            "search_seconds": time.perf_counter() - encoded,
            "expansions": found.expanded,
        }
        if found.is_infeasible:
            return Answer("unsolvable", stats=stats)
        if found.is_optimal and found.cost < _EXACT_LIMIT:
            return Answer("optimal", plan, stats=stats)
        bound = found.best_bound if (found.best_bound or 0) < _EXACT_LIMIT else None
        return Answer("timeout" if plan is None else "feasible", plan, bound, stats=stats)


class _DynamicProgramme:
    """A transition takes the k-th edge or medkit of the bot's node, whichever node that is.

    didppy tries every transition in every state, so one for each edge would be far slower.
    """

    def __init__(self, problem: DetourProblem) -> None:
        import didppy as dp

        self._problem = problem
        self._edges: dict[int, list[Edge]] = defaultdict(list)
        for edge in useful_edges(problem):
            self._edges[edge.origin].append(edge)
        self._medkits: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for medkit, (node, heal) in enumerate(problem.medkits.tolist()):
            self._medkits[node].append((medkit, min(heal, problem.max_health)))
        self.model = model = dp.Model(float_cost=True)
        self._rest = dp.FloatExpr.state_cost()
        # The last medkit is never there. It fills the tables where a node has fewer than k.
        count = len(problem.medkits)
        nodes, medkits = model.add_object_type(problem.node_count), model.add_object_type(count + 1)
        self._node = model.add_element_var(nodes, problem.start)
        self._health = model.add_int_resource_var(problem.health, less_is_better=False)
        self._left = model.add_set_resource_var(medkits, set(range(count)) - set(problem.taken))
        has_flag = model.add_int_var(int(problem.has_flag))
        self._add_moves()
        self._add_takes()
        restored = model.create_set_const(medkits, list(range(count)))
        effects = [(has_flag, 1), (self._left, restored)]
        self._add("grab", 0, [has_flag == 0, self._node == problem.flag], effects)
        model.add_base_case([has_flag == 1, self._node == problem.home])
        to_flag, to_home = _distances_to(problem, [problem.flag, problem.home])
        out, back = (
            model.add_float_table(np.minimum(way, _EXACT_LIMIT).tolist())[self._node]
            for way in (to_flag + to_home[problem.flag], to_home)
        )
        model.add_dual_bound((has_flag == 1).if_then_else(back, out))

    def plan(self, transitions: list[Any]) -> list[Step]:
        node, steps = self._problem.start, []
        for transition in transitions:
            match transition.name.split():
                case ["move", k]:
                    edge = self._edges[node][int(k)]
                    node = edge.target
                    steps.append(["move", edge.number])
                case ["take", k]:
                    steps.append(["take", self._medkits[node][int(k)][0]])
                case _:
                    steps.append(["grab"])
        return steps

    def _add_moves(self) -> None:
        deadly = Edge(0, 0, 0, 0, self._problem.max_health)
        for k, (_, _, targets, costs, damages) in enumerate(self._columns(self._edges, deadly)):
            damage = self.model.add_int_table(damages)[self._node]
            target = self.model.add_element_table(targets)[self._node]
            effects = [(self._node, target), (self._health, self._health - damage)]
            cost = self.model.add_float_table(costs)[self._node]
            self._add(f"move {k}", cost, [self._health > damage], effects)

    def _add_takes(self) -> None:
        import didppy as dp

        absent, most = (len(self._problem.medkits), 0), self._problem.max_health
        for k, (numbers, heals) in enumerate(self._columns(self._medkits, absent)):
            medkit = self.model.add_element_table(numbers)[self._node]
            healed = dp.min(self._health + self.model.add_int_table(heals)[self._node], most)
            effects = [(self._left, self._left.remove(medkit)), (self._health, healed)]
            self._add(f"take {k}", 0, [self._left.contains(medkit), self._health < most], effects)

    def _columns(self, rows_at: dict[int, list[Any]], filler: tuple[int, ...]) -> list[Any]:
        """For each k and each field, that field of the k-th row of every node."""
        widest = max(map(len, rows_at.values()), default=0)
        table = np.tile(filler, (self._problem.node_count, widest, 1))
        for node, rows in rows_at.items():
            table[node, : len(rows)] = rows
        return table.transpose(1, 2, 0).tolist()

    def _add(self, name: str, cost: Any, conditions: list[Any], effects: list[Any]) -> None:
        import didppy as dp

        self.model.add_transition(dp.Transition(name, self._rest + cost, conditions, effects))


def _distances_to(problem: DetourProblem, goals: list[int]) -> NDArray[np.float64]:
    """By cost alone, which no plan can beat."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    edges = problem.edges[np.argsort(problem.edges[:, 2], kind="stable")]
    ends, cheapest = np.unique(edges[:, :2], axis=0, return_index=True)
    shape = problem.node_count, problem.node_count
    backwards = csr_array((edges[cheapest, 2].astype(float), (ends[:, 1], ends[:, 0])), shape)
    return dijkstra(backwards, indices=goals)
