"""Edge costs that fit a planner's numbers."""

from dataclasses import dataclass, replace

import numpy as np

from botbench.core.check import check_plan
from botbench.core.detour import DetourProblem, Step

DOWNWARD_LIMIT = 2**29
"""Fast Downward, and SymK with it, keeps a path's cost in a signed field of 30 bits."""
FLOAT32_LIMIT = 2**24
"""ENHSP adds costs as 32-bit floats, which skip whole numbers from here on."""

_COST = 2
_ROUNDED_EDGES_PER_PLAN = 4096


@dataclass(frozen=True)
class Fitted:
    problem: DetourProblem
    """The same plans are valid, but they cost less."""
    exact: bool
    limit: int

    def keeps_optimality(self, plan: list[Step]) -> bool:
        """Whether a search that ends with this plan has added up true costs throughout."""
        dearest_edge = int(self.problem.edges[:, _COST].max(initial=0))
        return self.exact and check_plan(self.problem, plan).cost + dearest_edge < self.limit


def fit_costs(problem: DetourProblem, limit: int) -> Fitted:
    """Divide the costs by their common divisor, and round them up only if that is not enough."""
    edges = problem.edges.copy()
    costs = edges[:, _COST]
    costs //= max(1, np.gcd.reduce(costs))
    dearest = int(costs.max(initial=0))
    exact = dearest <= limit // 8
    if not exact:
        costs[:] = np.ceil(costs / dearest * max(1, limit // _ROUNDED_EDGES_PER_PLAN))
    return Fitted(replace(problem, edges=edges), exact, limit)


def can_overflow(problem: DetourProblem, limit: int) -> bool:
    """Between two medkits, or the flag, a cheapest path uses no edge twice."""
    all_edges = int(fit_costs(problem, limit).problem.edges[:, _COST].sum())
    return 2 * (len(problem.medkits) + 1) * all_edges >= limit
