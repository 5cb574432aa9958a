"""What is stored of each run, and what the runs say together."""
