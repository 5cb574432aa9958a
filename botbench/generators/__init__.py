"""Maze, lava, water and flood levels, and their parameters."""
