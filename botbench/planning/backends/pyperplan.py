"""pyperplan's searches, on a task that is built directly, without its parser and grounder."""

import time
from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import Any, ClassVar

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError, did_you_mean
from botbench.pddl import check_encoding
from botbench.pddl.ground import GroundTask, ground
from botbench.pddl.parts import TooLarge
from botbench.pddl.plan_reader import cheapest_plan
from botbench.planning.backends.peer import Peer
from botbench.planning.protocol import Answer, Deadline, Scope

# The functions are named, since pyperplan's own short names differ between its releases.
_SEARCHES = {
    "gbf": "greedy_best_first_search",
    "astar": "astar_search",
    "wastar": "weighted_astar_search",
    "bfs": "breadth_first_search",
    "ehs": "enforced_hillclimbing_search",
}
_HEURISTICS = ("hff", "hadd", "hmax", "hsa", "lmcut", "landmark", "blind")


class Pyperplan(Peer):
    """It has no action costs, so even its shortest plan is only `feasible`."""

    kinds: ClassVar = {"detour"}
    package = "pyperplan"
    proves_optimality = False
    scope = Scope.TUNED

    def __init__(
        self, encoding: str = "strips-unit", search: str = "gbf", heuristic: str | None = None
    ) -> None:
        if search == "bfs" and heuristic is not None:
            raise InputError("the search bfs uses no heuristic")
        heuristic = "hff" if heuristic is None else heuristic
        for name, known in ((search, tuple(_SEARCHES)), (heuristic, _HEURISTICS)):
            if name not in known:
                raise InputError(f"pyperplan has no {name!r}; {did_you_mean(str(name), known)}")
        self.encoding, self.search, self.heuristic = check_encoding(encoding), search, heuristic

    def warm_up(self, kind: str) -> None:
        import_module("pyperplan.planner")

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        if self.encoding == "numeric":
            return Answer("unsupported", message="pyperplan needs a STRIPS encoding, not numeric")
        began = time.perf_counter()
        try:
            # Pairs of numbers keep their order in a set from run to run, but LM-cut needs strings.
            task = _task(ground(problem), str if self.heuristic == "lmcut" else tuple)
        except TooLarge as error:
            return Answer("unsupported", message=str(error))
        stats = {"encode_seconds": time.perf_counter() - began, "expansions": 0}
        try:
            operators = self._search(task, deadline, stats)
            status = "gave_up" if self.search == "ehs" else "unsolvable"
        except TimeoutError:
            operators, status = None, "timeout"
        stats["search_seconds"] = time.perf_counter() - began - stats["encode_seconds"]
        if operators is None:
            return Answer(status, stats=stats)
        plan = cheapest_plan(problem, "\n".join(operator.name for operator in operators))
        return Answer("feasible", plan, stats=stats)

    def _search(self, task: Any, deadline: Deadline, stats: dict[str, float]) -> list[Any] | None:
        """pyperplan has no time limit, so we look at the clock whenever it calls on the task."""
        from pyperplan import planner, search

        successors = task.get_successor_states

        def timed_successors(state: frozenset[int]) -> Any:
            stats["expansions"] += 1
            for successor in successors(state):
                if deadline.remaining() == 0:
                    raise TimeoutError
                yield successor

        task.get_successor_states = timed_successors
        run = getattr(search, _SEARCHES[self.search])
        if self.search == "bfs":
            return run(task)
        return run(task, planner.HEURISTICS[self.heuristic](task))


def _task(task: GroundTask, fact: Callable[[Any], Hashable]) -> Any:
    from pyperplan.task import Operator, Task

    def facts(pairs: Iterable[tuple[int, int]]) -> frozenset[Hashable]:
        return frozenset(map(fact, pairs))

    every = ((variable, value) for variable, domain in enumerate(task.domains) for value in domain)
    operators = [
        Operator(o.name, facts(o.needs.items()), facts(o.sets.items()), facts(task.deleted(o)))
        for o in task.operators
    ]
    start, goal = facts(task.start.items()), facts(task.goal.items())
    return Task("detours", facts(every), start, goal, operators)
