"""The pytest fixture that times a solver against the budget."""
