"""Moved."""

from botbench.bots.walker import Navigator, flag_node, nearest_node  # noqa: F401
