"""Moved."""

from botbench.bots.follower import NEAR  # noqa: F401
