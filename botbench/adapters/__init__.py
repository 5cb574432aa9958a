"""Thin translations: known map to problem, plan to route, plan to certificate."""
