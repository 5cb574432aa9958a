"""`held-karp`: the exact dynamic program over subsets of cities."""

from botbench.planning.solvers.held_karp.solver import HeldKarp

__all__ = ["HeldKarp"]
