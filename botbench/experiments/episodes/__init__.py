"""Playing episodes in a supervised worker."""
