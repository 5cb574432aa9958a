from botbench.cli.network import observe as command  # noqa: F401
