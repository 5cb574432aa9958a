"""In which order to take medkits that return, so as to outlast a drain."""

from botbench.planning.survival.beam import best_schedule
from botbench.planning.survival.problem import Pickup, SurvivalProblem

__all__ = ["Pickup", "SurvivalProblem", "best_schedule"]
