"""Moved."""

from botbench.sim.world import Player  # noqa: F401
