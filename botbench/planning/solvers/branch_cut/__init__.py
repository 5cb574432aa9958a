"""`branch-cut`: proofs for hundreds of cities."""

from botbench.planning.solvers.tour_solvers import BranchCut  # noqa: F401
