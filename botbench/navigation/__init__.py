"""Paths, contraction and damage on the known map."""
