"""`local-search`: good tours quickly, with a lower bound."""
