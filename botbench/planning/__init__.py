"""The solver protocol, the registry and the budget."""
