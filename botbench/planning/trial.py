from botbench.planning.kinds import tiny_problem  # noqa: F401
