from botbench.cli.run import tournament as command  # noqa: F401
