from botbench.adapters.planner import Planner, SolverFault

plan_or_none = Planner.plan_or_none
__all__ = ["SolverFault", "plan_or_none"]
