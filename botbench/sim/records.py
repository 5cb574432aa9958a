"""Moved."""

from botbench.sim.arena import ISLAND, ITEM, Record, Table  # noqa: F401
