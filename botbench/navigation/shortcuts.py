"""Moved."""

from botbench.navigation.paths import with_shortcuts  # noqa: F401
