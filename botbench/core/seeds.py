from botbench.core.limits import as_seed  # noqa: F401
