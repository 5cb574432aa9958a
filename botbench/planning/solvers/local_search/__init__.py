"""`local-search`: good tours quickly, with a lower bound."""

from botbench.planning.solvers.local_search.solver import LocalSearch

__all__ = ["LocalSearch"]
