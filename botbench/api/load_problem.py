from botbench.adapters.sources import is_path, load_problem  # noqa: F401
