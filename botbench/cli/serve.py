from botbench.cli.network import serve as command  # noqa: F401
