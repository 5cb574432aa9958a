from botbench.cli.network import connect as command  # noqa: F401
