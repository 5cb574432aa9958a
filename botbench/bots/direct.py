"""Moved."""

from botbench.bots.baselines import Direct  # noqa: F401
