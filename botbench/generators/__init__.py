"""The generators of levels, and their parameters."""

VERSION = 2
"""Raise it whenever the same parameters and seed would give another level."""
