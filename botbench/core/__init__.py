"""Levels, the known map, game rules, problems, plans and the plan check."""
