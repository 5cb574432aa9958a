"""A process under a deadline and a memory limit. It knows nothing of solvers or bots."""
