"""What all tour backends share. Importing it loads nothing heavier than NumPy."""

from botbench.planning.solvers.tours.costs import Costs
from botbench.planning.solvers.tours.frame import Found, solve_tour

__all__ = ["Costs", "Found", "solve_tour"]
