"""Moved."""

from botbench.bots.baselines import Nearest  # noqa: F401
