"""`branch-cut`: proofs for hundreds of cities."""
