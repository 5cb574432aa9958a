from botbench.planning.solvers.tour_solvers import TourAuto  # noqa: F401
