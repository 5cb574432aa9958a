"""What all tour backends share. Importing it loads nothing heavier than NumPy."""

from botbench.planning.solvers.tours.base import Found, solve_tour
from botbench.planning.solvers.tours.costs import Costs

__all__ = ["Costs", "Found", "solve_tour"]
