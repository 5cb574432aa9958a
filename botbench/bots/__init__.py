"""Reference, baseline and best bots."""
