"""`branch-cut`: proofs for hundreds of cities."""

from botbench.planning.solvers.branch_cut.solver import BranchCut

__all__ = ["BranchCut"]
