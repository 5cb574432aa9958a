"""`local-search`: good tours quickly, with a lower bound."""

from botbench.planning.solvers.tour_solvers import LocalSearch  # noqa: F401
