"""Pictures of levels, plans and episodes."""
