from botbench.planning.solvers.tours import row_blocks  # noqa: F401
