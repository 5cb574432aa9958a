"""What the third-party solvers share."""
