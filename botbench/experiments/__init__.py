"""The runner, result store, statistics, plots and report."""
