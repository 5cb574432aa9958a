"""Other people's solvers, one module each."""
