"""Moved."""

from botbench.sim.world import LazyView  # noqa: F401
