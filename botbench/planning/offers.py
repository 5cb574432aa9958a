"""The plans that a solver hands over during a run. They are checked afterwards, off the clock."""

import math
from dataclasses import replace

from botbench.core.check import Problem
from botbench.planning.host import from_json
from botbench.planning.protocol import Answer, Status
from botbench.planning.result import Result, judge

_MOST_BYTES = 32 * 2**20
_FEWEST_KEPT, _MOST_KEPT = 16, 2000


class Offers:
    def __init__(self) -> None:
        self.plans: dict[str, float] = {}
        """Each plan as JSON, with the time of its first arrival."""
        self._last_plan: str | None = None
        self._last_bound: float | None = None

    def add(self, seconds: float, plan: str | None, bound: float | None) -> None:
        if bound is not None:
            self._last_bound = bound
        if plan is None:
            return
        self._last_plan = plan
        self.plans.setdefault(plan, seconds)
        room = min(max(_MOST_BYTES // len(plan), _FEWEST_KEPT), _MOST_KEPT)
        if len(self.plans) > room:  # Thin out a flood, but for its start and its end.
            for dropped in list(self.plans)[room // 4 : -1 : 2]:
                del self.plans[dropped]

    def judge(self, problem: Problem, answer: Answer, seconds: float) -> Result:
        """The last word must be true. Then the cheapest valid plan stands, whenever it came."""
        self.add(seconds, answer.plan, answer.bound)
        answer = replace(answer, plan=from_json(self._last_plan), bound=self._last_bound)
        last = judge(problem, answer)
        if last.cost is None:
            return last
        best, least, improvements = last, math.inf, []
        for plan, arrival in self.plans.items():
            is_last = plan == self._last_plan
            offered = last if is_last else judge(problem, Answer(Status.FEASIBLE, from_json(plan)))
            if offered.cost is not None and offered.cost < least:
                best, least = offered, offered.cost
                improvements.append((arrival, least))
        if least < last.cost:
            # An optimum is a bound too. Floats may differ in their last digits without refuting it.
            last = judge(problem, replace(answer, plan=best.plan, bound=last.bound))
        if not last.solved:
            return last
        return replace(last, first_plan_seconds=improvements[0][0], improvements=improvements)
