"""T3D export, and the GameBots2004 server, client and observer."""
