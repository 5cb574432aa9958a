"""What all tour backends share. Importing it loads nothing heavier than NumPy."""

from botbench.planning.solvers.tours.base import Found, Offer, solve_tour
from botbench.planning.solvers.tours.costs import Costs, OutOfTime, row_blocks

__all__ = ["Costs", "Found", "Offer", "OutOfTime", "row_blocks", "solve_tour"]
