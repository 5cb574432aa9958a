"""The conformance check and the pytest fixture."""
