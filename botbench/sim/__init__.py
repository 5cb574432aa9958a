"""The headless game: physics, world, bot protocol and observer."""
